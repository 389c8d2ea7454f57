/* `siteprof doctor`: its command line, and the checks of what the server lets this node do. */
#include "cli/doctor/doctor.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/format/upload.h"
#include "common/inject/inspect.h"
#include "common/site/api_terms.h"
#include "common/site/node_name.h"
#include "common/site/reach.h"

#define ANSWER_BYTES_MAX (4 * MIB)
#define HTTP_UNAUTHORIZED 401
#define HTTP_FORBIDDEN 403

static const char help[] =
    "Usage: siteprof doctor [--node NAME] [CHECK...]\n"
    "       siteprof doctor --server [CHECK...]\n\n"
    "Checks a compute or login node, and gives the cure for whatever is wrong. It changes\n"
    "nothing, and fails if a check does. Run it as slurmd's user to leave no check out.\n\n"
    "  --node NAME  Slurm's name of the node, for %n in its folders (default: the host's name)\n"
    "  --server     check the server instead: the same as `siteprofd doctor`\n\n"
    "Checks:\n"
    "  config    the config file can be read, and names a cluster and a server\n"
    "  slurm     the plugin was built for this release of Slurm\n"
    "  plugin    Slurm loads it\n"
    "  option    sbatch takes --profile=lite\n"
    "  munge     munged gives credentials\n"
    "  daemon    siteprofd answers, and can use its database\n"
    "  clock     this node's time is the server's\n"
    "  upload    the server takes this node's credential and its cluster's name\n"
    "  runtime   the folder for samples is safe, open to jobs, on tmpfs, and has room\n"
    "  spool     the spool is safe and has room, and nothing is stuck in it\n"
    "  sampler   an ordinary user's program gets a profile\n"
    "  counters  it gets hardware counters too\n\n"
    "Examples:\n"
    "  siteprof doctor\n"
    "  siteprof doctor daemon spool\n"
    "  siteprof doctor --server\n";

struct answer doctor_ask_as(char *argv[], char *const envp[], const struct account *account)
{
    struct child_plan plan = {argv, envp, {-1, -1, -1, -1}, account, .own_group = true};
    struct answer answer = {0};
    char found[INSPECT_PATH_BYTES];
    char *name = argv[0];

    if (inspect_search_path(name, getenv("PATH"), found) == found)
        argv[0] = found;
    answer.succeeded = child_run(plan, deadline_in(CHECK_PATIENCE_MS), ANSWER_BYTES_MAX,
                                 &answer.output, &answer.complaint)
                       == 0;
    argv[0] = name;
    if (buffer_append(&answer.output, "", 0) < 0 || buffer_append(&answer.complaint, "", 0) < 0)
        exit(cli_fail("out of memory"));
    return answer;
}

struct answer doctor_ask(char *argv[])
{
    return doctor_ask_as(argv, environ, NULL);
}

void answer_release(struct answer *answer)
{
    buffer_release(&answer->output);
    buffer_release(&answer->complaint);
}

/* An envelope that names no job passes every check of its sender, and is then refused. */
static long offer_empty_upload(struct diagnosis *diagnosis)
{
    Upload upload = UPLOAD__INIT;
    struct buffer encoded = {0};
    struct reply reply = {0};

    upload.format_version = FORMAT_VERSION;
    upload.cluster = diagnosis->config->cluster;
    if (upload_encode(&upload, &encoded, &diagnosis->found) == 0)
        checkup_request(diagnosis, "/api/v1/uploads", &encoded, &reply);
    buffer_release(&encoded);
    buffer_release(&reply.body);
    return reply.status;
}

static enum verdict check_upload(struct diagnosis *diagnosis)
{
    enum verdict daemon = check_daemon(diagnosis);
    long status;

    if (geteuid() != doctor_slurmd_uid())
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs slurmd's user");
    if (daemon == VERDICT_SKIPPED || daemon == VERDICT_FAILED)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs daemon");
    status = offer_empty_upload(diagnosis);
    if (status == HTTP_UNPROCESSABLE)
        return diagnose(diagnosis, VERDICT_OK, "the server takes this node's profiles for %s",
                        diagnosis->config->cluster);
    if (status == HTTP_UNAUTHORIZED)
        error_set(&diagnosis->cure, "give the server this cluster's MUNGE key, and set server_user "
                                    "here to the uid that siteprofd has there");
    else if (status == HTTP_FORBIDDEN)
        error_set(&diagnosis->cure, "make cluster here one that the server's config names, and put "
                                    "slurmd's user in its upload_users");
    else
        error_set(&diagnosis->cure, "run `siteprof doctor --server` on the server");
    return VERDICT_FAILED;
}

static const struct check checks[] = {
    {"slurm", check_slurm},     {"plugin", check_plugin},     {"option", check_option},
    {"munge", check_munge},     {"daemon", check_daemon},     {"clock", check_clock_against_daemon},
    {"upload", check_upload},   {"runtime", check_runtime},   {"spool", check_spool},
    {"sampler", check_sampler}, {"counters", check_counters}, {0},
};

static int check_node(const char *node, char *const *chosen)
{
    struct checkup checkup = {checks, chosen, .node = node_name_or_host(node ? node : "")};
    const char *unknown = checkup_find_unknown(&checkup);

    if (unknown)
        return cli_refuse("doctor", "unknown check '%s'", unknown);
    return checkup_run(&checkup) > 0 ? EXIT_FAILURE : cli_finish_output();
}

int command_doctor(int argc, char **argv)
{
    static const struct option options[] = {{"node", required_argument, NULL, 'n'},
                                            {"server", no_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *node = getenv("SLURMD_NODENAME");
    bool server = false;
    int option;

    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (option == 'n') {
            node = optarg;
        } else if (option == 's') {
            server = true;
        } else if (option == 'h') {
            return cli_print_help(help);
        } else {
            return cli_refuse_option(option, argv);
        }
    }
    if (!server)
        return check_node(node, argv + optind);
    /* The checks' names come last, and the two words before them are free. */
    argv[optind - 1] = "doctor";
    return cli_become(PREFIX_DAEMON, argv + optind - 2);
}
