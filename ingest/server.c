#include "ingest/server.h"

#include <stdlib.h>
#include <unistd.h>

#include "ingest/auth/token.h"
#include "ingest/auth/users.h"
#include "sql.h"

#define PROBE_TIMEOUT_S 5
#define LANE_WAIT_S 40 /* the command waits for 60 */
#define WORK_TIMEOUT_S 120

static int check_user(const struct config *config, struct error *err)
{
    if (users_include(config->server_user, geteuid()))
        return 0;
    return error_set(err,
                     "credentials are for the user '%s' alone, and this is uid %u: run siteprofd "
                     "as that user, or change server_user in %s",
                     config->server_user, geteuid(), config->path);
}

static int read_link_key(struct server *server, struct error *err)
{
    const struct config *config = server->config;

    if (config->link_access == LINK_ACCESS_NONE && !*config->link_secret_file)
        return 0;
    if (!*config->link_secret_file)
        return error_set(err, "link_access needs a key: set link_secret_file in %s", config->path);
    return token_read_key(&server->link_key, config->link_secret_file, err);
}

static int read_proxy_secret(struct server *server, struct error *err)
{
    const char *path = server->config->proxy_secret_file;

    return *path ? token_read_text_key(&server->proxy_secret, path, err) : 0;
}

static int create_pools(struct server *server, struct error *err)
{
    const struct config *config = server->config;
    const struct pool_settings settings[POOL_KINDS] = {
        [POOL_UPLOADS] = {config->database, .size = 4, .timeout_s = WORK_TIMEOUT_S,
                          .set_up = sql_set_up_uploads},
        [POOL_READERS] = {config->database, .size = 6, .timeout_s = config->query_timeout_s},
        [POOL_REPLICA] = {config->replica_database, .size = *config->replica_database ? 6 : 0,
                          .replica = true, .timeout_s = config->query_timeout_s},
        [POOL_HEAVY] = {config->database, .size = 2, .timeout_s = WORK_TIMEOUT_S,
                        .wait_s = LANE_WAIT_S},
        [POOL_HUGE] = {config->database, .size = 1, .timeout_s = WORK_TIMEOUT_S,
                       .wait_s = LANE_WAIT_S},
        [POOL_ENDING] = {config->database, .size = 2, .timeout_s = WORK_TIMEOUT_S,
                         .wait_s = LANE_WAIT_S},
        [POOL_PROBES] = {config->database, .size = 1, .timeout_s = PROBE_TIMEOUT_S},
        [POOL_BACKGROUND] = {config->database, .size = 6, .timeout_s = WORK_TIMEOUT_S,
                             .set_up = sql_set_up_background},
    };

    for (int kind = 0; kind < POOL_KINDS; kind++)
        if (settings[kind].size > 0 && !(server->pools[kind] = pool_create(settings[kind], err)))
            return -1;
    return 0;
}

static int check_database(struct server *server, struct error *err)
{
    /* Asked first, so that a database that comes up meanwhile is not taken for a wrong one. */
    bool away = db_is_away(server->config->database);
    PGconn *db = pool_take(server->pools[POOL_UPLOADS], err);

    if (db)
        pool_give_back(server->pools[POOL_UPLOADS], db);
    return db || away ? 0 : -1;
}

struct server *server_create(const struct config *config, struct error *err)
{
    struct server *server = calloc(1, sizeof *server);

    if (!server) {
        error_set(err, "out of memory for the server");
        return NULL;
    }
    server->config = config;
    users_log_unknown("staff", config->staff);
    users_log_unknown("upload_users", config->upload_users);
    users_log_unknown("proxy_users", config->proxy_users);
    if (check_user(config, err) == 0 && clusters_init(&server->clusters, config, err) == 0
        && read_link_key(server, err) == 0 && read_proxy_secret(server, err) == 0
        && (server->rules = rules_load(config->rules_file, err))
        && (server->managers = managers_create(&server->clusters, err))
        && create_pools(server, err) == 0 && check_database(server, err) == 0)
        return server;
    server_destroy(server);
    return NULL;
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    for (int kind = 0; kind < POOL_KINDS; kind++)
        pool_destroy(server->pools[kind]);
    managers_destroy(server->managers);
    buffer_release(&server->link_key);
    buffer_release(&server->proxy_secret);
    rules_destroy(server->rules);
    clusters_release(&server->clusters);
    free(server);
}
