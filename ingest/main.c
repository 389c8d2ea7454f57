/* siteprofd: stores what the nodes upload, and serves the API and the pages. */
#include <getopt.h>
#include <jansson.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ingest/background.h"
#include "ingest/http.h"
#include "ingest/log.h"
#include "ingest/schema.h"
#include "ingest/upkeep.h"

#define EXIT_USAGE 2
#define STOP_WAIT_S 30
#define MALLOC_ARENAS 4 /* each keeps what its threads once needed */

static const char usage[] =
    "usage: siteprofd [--config FILE] [COMMAND]\n"
    "\n"
    "  serve                       store uploads and answer queries until SIGTERM (the default)\n"
    "  migrate                     create the database's schema, or bring it up to date\n"
    "  delete-user USER [CLUSTER]  delete for good all that is stored of a user, by name or uid\n"
    "\n"
    "  --config FILE               instead of $SITEPROF_CONF or " CONFIG_DEFAULT_PATH "\n"
    "  --version\n";

/* `arguments` ends with NULL. */
typedef int command_function(const struct config *config, char **arguments, struct error *err);

static int migrate(const struct config *config, char **arguments, struct error *err)
{
    PGconn *db = db_connect(config->database, true, err);
    int result = db ? schema_migrate(db, err) : -1;

    (void)arguments;
    PQfinish(db);
    return result;
}

static int delete_user(const struct config *config, char **arguments, struct error *err)
{
    const char *cluster = arguments[1] ? arguments[1] : config->cluster;
    PGconn *db = db_connect(config->database, true, err);
    int result = -1;

    if (db && schema_check(db, err) == 0)
        result = upkeep_delete_user(db, cluster, arguments[0], err);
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

static int run(command_function *command, char **arguments, const char *config_path)
{
    struct error err;
    struct config *config = config_load(config_path, &err);
    int result;

    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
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
    const char *command;
    int option;

    while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'c')
        config_path = optarg;
    if (option == 'h' || option == 'V') {
        fputs(option == 'h' ? usage : "siteprofd " SITEPROF_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    command = optind < argc ? argv[optind++] : "serve";
    if (option == -1 && optind == argc && strcmp(command, "serve") == 0)
        return run(serve, NULL, config_path);
    if (option == -1 && optind == argc && strcmp(command, "migrate") == 0)
        return run(migrate, NULL, config_path);
    if (option == -1 && optind < argc && argc - optind <= 2 && strcmp(command, "delete-user") == 0)
        return run(delete_user, argv + optind, config_path);
    fputs(usage, stderr);
    return EXIT_USAGE;
}
