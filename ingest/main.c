/* siteprofd: stores what the nodes upload, and serves the API and the pages. */
#include <jansson.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/progress.h"
#include "common/command/describe.h"
#include "common/command/parse.h"
#include "common/command/program.h"
#include "ingest/background.h"
#include "ingest/db/schema.h"
#include "ingest/db/upkeep.h"
#include "ingest/doctor.h"
#include "ingest/http/http.h"
#include "ingest/json_memory.h"
#include "ingest/log.h"
#include "ingest/notify.h"

#define STOP_WAIT_S 30
#define MALLOC_ARENAS 4 /* each keeps what its threads once needed */
#define MALLOC_MAPS_FROM_BYTES (1 << 20)
#define MALLOC_KEEPS_BYTES (4 << 20) /* so that each profile does not fault its pages in anew */

/* `arguments` ends with NULL. */
typedef int command_function(const struct config *config, char **arguments, struct error *err);

static int migrate(const struct config *config, char **arguments, struct error *err)
{
    PGconn *db = db_connect(config->database, true, err);
    int result;

    (void)arguments;
    progress_show("migrating the database");
    result = db ? schema_migrate(db, err) : -1;
    progress_hide();
    PQfinish(db);
    return result;
}

static int delete_user(const struct config *config, char **arguments, struct error *err)
{
    const char *cluster = arguments[1] ? arguments[1] : config->cluster;
    PGconn *db = db_connect(config->database, true, err);
    int result = -1;

    progress_show("deleting the jobs of %s", arguments[0]);
    if (db && schema_check(db, err) == 0)
        result = upkeep_delete_user(db, cluster, arguments[0], err);
    progress_hide();
    PQfinish(db);
    return result;
}

static int run_until_stopped(const struct server *server, struct error *err)
{
    struct background *background;
    struct http *http;
    sigset_t stops;
    int received;

    /* Blocked before any thread starts, so that they come to sigwait() alone. */
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    http = http_start(server, err);
    background = http ? background_start(server, err) : NULL;
    if (!background) {
        http_stop(http);
        return -1;
    }
    log_line("version " SITEPROF_VERSION " listens on %s", server->config->listen);
    notify_ready();
    sigwait(&stops, &received);
    /* A hung database must not keep us. All our work is in transactions, so dying loses nothing. */
    alarm(STOP_WAIT_S);
    http_stop(http);
    background_stop(background);
    log_line("stopped");
    return 0;
}

static int serve(const struct config *config, char **arguments, struct error *err)
{
    struct server *server = server_create(config, err);
    int result = server ? run_until_stopped(server, err) : -1;

    (void)arguments;
    server_destroy(server);
    return result;
}

struct daemon_request {
    const char *config_path;
    char **arguments; /* after the command's name */
};

static int take_version(const struct given_option *given)
{
    return program_print_version(given->line->table->program);
}

static const struct command_option options[] = {
    {"config", "FILE", "instead of $SITEPROF_CONF or " CONFIG_DEFAULT_PATH,
     OPTION_INTO(struct daemon_request, config_path)},
    {"version", .take = take_version},
    {0},
};

/* Options may stand before the command's name, so the line holds that too. Returns KEEP_GOING or an
 * exit status. */
static int parse_arguments(struct command_line *line, int least, int most,
                           struct daemon_request *request)
{
    int status = command_parse(line, request);
    int count = line->operand_count > 0 ? line->operand_count - 1 : 0;

    request->arguments = line->operands + line->operand_count - count;
    if (status != KEEP_GOING)
        return status;
    if (line->operand_count > 0 && line->command == line->table->overview)
        return command_refuse(line, "unknown command '%s'", line->operands[0]);
    if (count < least)
        return command_refuse(line, "an argument is missing");
    if (count > most)
        return command_refuse(line, "unexpected argument '%s'", request->arguments[most]);
    return KEEP_GOING;
}

/* For a command that takes from `least` to `most` arguments, and needs a valid config. */
static int run_with_config(struct command_line *line, int least, int most, command_function *work)
{
    struct daemon_request request = {0};
    int status = parse_arguments(line, least, most, &request);
    struct config *config;
    struct error err;
    int result;

    if (status != KEEP_GOING)
        return status;
    config = config_load(request.config_path, &err);
    json_memory_watch();
    json_object_seed(0);
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    mallopt(M_MMAP_THRESHOLD, MALLOC_MAPS_FROM_BYTES);
    mallopt(M_TRIM_THRESHOLD, MALLOC_KEEPS_BYTES);
    mallopt(M_MXFAST, 0); /* a report is many small pieces, which are cheaper to join when freed */
    result = config ? work(config, request.arguments, &err) : -1;
    if (result < 0)
        log_line("%s", err.text);
    config_destroy(config);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_serve(struct command_line *line)
{
    return run_with_config(line, 0, 0, serve);
}

static int run_migrate(struct command_line *line)
{
    return run_with_config(line, 0, 0, migrate);
}

static int run_delete_user(struct command_line *line)
{
    return run_with_config(line, 1, 2, delete_user);
}

static int run_doctor(struct command_line *line)
{
    struct daemon_request request = {0};
    int status = parse_arguments(line, 0, INT_MAX, &request);

    return status == KEEP_GOING ? doctor_run(request.config_path, request.arguments) : status;
}

static const struct command serve_command = {
    .name = "serve",
    .summary = "store uploads and answer queries (the default)",
    .usage = "[--config FILE]",
    .about =
        "Stores uploads and serves the API and the pages, until SIGTERM. Run it as server_user.\n"
        "It logs to stderr, and reads its config only at its start.",
    .examples = "siteprofd serve\n"
                "siteprofd serve --config /srv/siteprof/second.conf",
    .groups = {{.options = options}},
    .run = run_serve,
};

static const struct command migrate_command = {
    .name = "migrate",
    .summary = "create the database's schema, or bring it up to date",
    .usage = "[--config FILE]",
    .about = "Creates the database's schema, or brings it up to this release, in one transaction.\n"
             "Repeating it does no harm. An older siteprofd refuses the newer schema.",
    .examples = "runuser -u siteprof siteprofd migrate",
    .groups = {{.options = options}},
    .run = run_migrate,
};

static const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this server, and say how to cure what is wrong",
    .usage = "[--config FILE] [CHECK...]",
    .about =
        "Checks this server, and gives the cure for whatever is wrong. It changes nothing, and\n"
        "fails if a check does. Run it as server_user.",
    .examples = "runuser -u siteprof siteprofd doctor\n"
                "siteprofd doctor database schema",
    .groups = {{.options = options}},
    .word_at = doctor_check_at,
    .words_heading = "Checks:",
    .run = run_doctor,
};

static const struct command delete_user_command = {
    .name = "delete-user",
    .summary = "delete for good all that is stored of a user",
    .usage = "[--config FILE] USER [CLUSTER]",
    .about = "Deletes for good the jobs and the daily totals of a user, given by name or uid.\n"
             "CLUSTER is by default the one under [site].",
    .examples = "siteprofd delete-user ada\n"
                "siteprofd delete-user 1042 beta",
    .groups = {{.options = options}},
    .run = run_delete_user,
};

static const struct command *command_at(size_t index)
{
    static const struct command *const commands[] = {&serve_command, &migrate_command,
                                                     &doctor_command, &delete_user_command, NULL};

    return commands[index];
}

static const struct command overview = {
    .name = "",
    .summary = "store the profiles of Slurm jobs, and serve their reports",
    .usage = "[--config FILE] [COMMAND]",
    .examples = "siteprofd migrate\n"
                "siteprofd serve",
    .groups = {{.options = options}},
    .run = run_serve,
};

static const struct command_table table = {
    .program = "siteprofd",
    .tagline = "siteprofd stores the profiles of Slurm jobs, and serves their reports.",
    .manual_section = 8,
    .overview = &overview,
    .command_at = command_at,
    .refuses_with_help = true,
};

int main(int argc, char **argv)
{
    struct command_line line = {&table, &overview, argc, .argv = argv};
    int status = describe_if_asked(&table, argc, argv);
    const char *name;

    if (status != KEEP_GOING)
        return status;
    name = command_first_operand(&line);
    if (name && command_find(&table, name))
        line.command = command_find(&table, name);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return line.command->run(&line);
}
