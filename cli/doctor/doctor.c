/* `siteprof doctor`: its command line, and the checks of what the server lets this node do. */
#include "cli/doctor/doctor.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "common/base/clock.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/format/upload.h"
#include "common/inject/inspect.h"
#include "common/site/api_terms.h"
#include "common/site/node_name.h"
#include "common/site/reach.h"
#include "common/site/rules.h"

#define ANSWER_BYTES_MAX (4 * MIB)
#define HTTP_UNAUTHORIZED 401
#define HTTP_FORBIDDEN 403

struct doctor_request {
    const char *node;
    bool server;
};

static const struct command_option options[] = {
    {"node", "NAME", "Slurm's name of the node, for %n in its folders (default: the host's name)",
     OPTION_INTO(struct doctor_request, node)},
    {"server", NULL, "check the server instead: the same as `siteprofd doctor`",
     OPTION_INTO(struct doctor_request, server)},
    {0},
};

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
    status = daemon == VERDICT_SKIPPED ? 0 : offer_empty_upload(diagnosis);
    if (daemon == VERDICT_SKIPPED || (daemon == VERDICT_FAILED && status != HTTP_UNAVAILABLE))
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs daemon");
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

/* A collector must not fail a job for them, so it goes on with the built-in rules alone. */
static enum verdict check_rules(struct diagnosis *diagnosis)
{
    const char *path = diagnosis->config->rules_file;
    struct rules *rules = rules_load(path, &diagnosis->found);

    if (!rules) {
        error_set(&diagnosis->cure, "mend that file, or rules_file in %s", diagnosis->config->path);
        return VERDICT_FAILED;
    }
    rules_destroy(rules);
    return diagnose(diagnosis, VERDICT_OK, "%s", *path ? path : "only the built-in ones");
}

static const struct check checks[] = {
    {"slurm", "the plugin was built for this release of Slurm", check_slurm},
    {"plugin", "Slurm loads it", check_plugin},
    {"option", "sbatch takes --profile=lite", check_option},
    {"munge", "munged gives credentials", check_munge},
    {"daemon", "siteprofd answers, and can use its database", check_daemon},
    {"clock", "this node's time is the server's", check_clock_against_daemon},
    {"upload", "the server takes this node's credential and its cluster's name", check_upload},
    {"runtime", "the folder for samples is safe, open to jobs, on tmpfs, and has room",
     check_runtime},
    {"spool", "the spool is safe and has room, and nothing is stuck in it", check_spool},
    {"rules", "the site's rules can be read", check_rules},
    {"sampler", "an ordinary user's program gets a profile", check_sampler},
    {"outside", "it can be sampled from outside too", check_outside},
    {"counters", "it gets hardware counters too", check_counters},
    {0},
};

static struct command_word check_at(size_t index)
{
    return checkup_word_at(checks, index);
}

static int check_node(const struct command_line *line, const char *node)
{
    struct checkup checkup = {checks, line->operands, .node = node_name_or_host(node ? node : "")};
    const char *unknown = checkup_find_unknown(&checkup);

    if (unknown)
        return command_refuse(line, "unknown check '%s'", unknown);
    return checkup_run(&checkup) > 0 ? EXIT_FAILURE : cli_finish_output();
}

static int run_doctor(struct command_line *line)
{
    struct doctor_request request = {.node = getenv("SLURMD_NODENAME")};
    int status = command_parse(line, &request);

    if (status != KEEP_GOING)
        return status;
    if (!request.server)
        return check_node(line, request.node);
    /* The checks' names come last, and the two words before them are free. */
    line->operands[-1] = "doctor";
    return program_become(CLI_NAME, PREFIX_DAEMON, line->operands - 2);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this node or server, and say how to cure what is wrong",
    .usage = "[--node NAME] [CHECK...]\n"
             "--server [CHECK...]",
    .about =
        "Checks a compute or login node, and gives the cure for whatever is wrong. It changes\n"
        "nothing, and fails if a check does. Run it as slurmd's user to leave no check out.",
    .examples = "siteprof doctor\n"
                "siteprof doctor daemon spool\n"
                "siteprof doctor --server",
    .groups = {{.options = options}},
    .word_at = check_at,
    .words_heading = "Checks:",
    .run = run_doctor,
};
