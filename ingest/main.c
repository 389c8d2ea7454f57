/* siteprofd: stores what the nodes upload, and serves the API and the pages. */
#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/progress.h"
#include "ingest/background.h"
#include "ingest/db/schema.h"
#include "ingest/db/upkeep.h"
#include "ingest/doctor.h"
#include "ingest/help.h"
#include "ingest/http/http.h"
#include "ingest/log.h"

#define STOP_WAIT_S 30
#define MALLOC_ARENAS 4 /* each keeps what its threads once needed */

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

struct command {
    const char *name;
    command_function *run; /* NULL for the doctor, who has to work with no valid config */
    int least_arguments;
    int most_arguments;
    const char *help;
};

static const struct command commands[] = {
    {"serve", serve, 0, 0, help_serve},
    {"migrate", migrate, 0, 0, help_migrate},
    {"doctor", NULL, 0, INT_MAX, help_doctor},
    {"delete-user", delete_user, 1, 2, help_delete_user},
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    }
    return NULL;
}

static int run(command_function *command, char **arguments, const char *config_path)
{
    struct error err;
    struct config *config = config_load(config_path, &err);
    int result;

    json_object_seed(0);
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    result = config ? command(config, arguments, &err) : -1;
    if (result < 0)
        log_line("%s", err.text);
    config_destroy(config);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    const char *config_path = NULL;
    const struct command *command;
    const char *help;
    bool named;
    int option;
    int asked = 0;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
        if (option == 'c')
            config_path = optarg;
        else if (!asked)
            asked = option;
    }
    named = optind < argc;
    command = find_command(named ? argv[optind++] : "serve");
    help = named && command ? command->help : help_overview;
    if (asked == 'h' || asked == 'V') {
        fputs(asked == 'h' ? help : "siteprofd " SITEPROF_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    if (asked || !command || argc - optind < command->least_arguments
        || argc - optind > command->most_arguments) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (!command->run)
        return doctor_run(config_path, argv + optind);
    return run(command->run, argv + optind, config_path);
}
