#include "ingest/server.h"

#include <stdlib.h>
#include <unistd.h>

#include "ingest/token.h"
#include "ingest/users.h"

#define UPLOAD_CONNECTIONS 4
#define READER_CONNECTIONS 6
#define BACKGROUND_CONNECTIONS 2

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

    if (config->link_access == LINK_ACCESS_NONE)
        return 0;
    if (!*config->link_secret_file)
        return error_set(err, "link_access needs a key: set link_secret_file in %s", config->path);
    return token_read_key(&server->link_key, config->link_secret_file, err);
}

static int create_pools(struct server *server, struct error *err)
{
    const char *database = server->config->database;

    server->upload_pool = pool_create(database, UPLOAD_CONNECTIONS, err);
    server->reader_pool = pool_create(database, READER_CONNECTIONS, err);
    server->background_pool = pool_create(database, BACKGROUND_CONNECTIONS, err);
    return server->upload_pool && server->reader_pool && server->background_pool ? 0 : -1;
}

static int check_database(struct server *server, struct error *err)
{
    /* Asked first, so that a database that comes up meanwhile is not taken for a wrong one. */
    bool away = db_is_away(server->config->database);
    PGconn *db = pool_take(server->upload_pool, err);

    if (db)
        pool_give_back(server->upload_pool, db);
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
    if (check_user(config, err) == 0 && clusters_init(&server->clusters, config, err) == 0
        && read_link_key(server, err) == 0 && (server->rules = rules_load(config->rules_file, err))
        && create_pools(server, err) == 0 && check_database(server, err) == 0)
        return server;
    server_destroy(server);
    return NULL;
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    pool_destroy(server->background_pool);
    pool_destroy(server->reader_pool);
    pool_destroy(server->upload_pool);
    buffer_release(&server->link_key);
    rules_destroy(server->rules);
    clusters_release(&server->clusters);
    free(server);
}
