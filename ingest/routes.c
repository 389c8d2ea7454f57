#include "ingest/routes.h"

#include <string.h>

#include "sql.h"

/* It logs nothing, since anyone may call it; the background work logs the same failure. */
static int route_get_health(struct request *request)
{
    struct pool *pool = request->server->upload_pool;
    struct error err;
    PGconn *db = pool_take(pool, &err);
    bool healthy = db && db_run(db, sql_check_health, NULL, &err) == 0;

    if (db)
        pool_give_back(pool, db);
    if (!healthy)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                              "siteprofd cannot use its database now: its log says why");
    return request_answer_json(
        request, json_pack("{s:s, s:s}", "status", "ok", "version", SITEPROF_VERSION));
}

static const struct route routes[] = {
    {"POST", "/api/v1/uploads", AUDIENCE_NODES, route_post_upload},
    {"GET", "/api/v1/jobs", AUDIENCE_USERS, route_list_jobs},
    {"GET", "/api/v1/jobs/*", AUDIENCE_USERS, route_get_job},
    {"GET", "/api/v1/health", AUDIENCE_ANYONE, route_get_health},
    {"GET", "/", AUDIENCE_ANYONE, route_get_page},
    {"GET", "/jobs/*", AUDIENCE_ANYONE, route_get_page},
    {"GET", "/static/*", AUDIENCE_ANYONE, route_get_static_file},
};

/* Returns what follows the route's part of `path`, or NULL if it is another route's. */
static const char *match(const struct route *route, const char *path)
{
    size_t length = strcspn(route->path, "*");

    if (strncmp(route->path, path, length) != 0 || (path[length] && !route->path[length]))
        return NULL;
    return path + length;
}

int route_find(struct request *request, const char *path)
{
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;

    for (size_t i = 0; i < sizeof routes / sizeof routes[0]; i++) {
        request->rest = match(&routes[i], path);
        if (!request->rest)
            continue;
        if (strcmp(method, routes[i].method) == 0) {
            request->route = &routes[i];
            return 0;
        }
        request_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "%.200s takes only %s", path,
                       routes[i].method);
        if (request->response)
            MHD_add_response_header(request->response, "Allow", routes[i].method);
        return -1;
    }
    return request_refuse(request, MHD_HTTP_NOT_FOUND, "there is nothing at %.200s", path);
}

/* Holding a connection also bounds how many requests decode or merge profiles at once. */
void route_run(struct request *request)
{
    const struct route *route = request->route;
    const struct server *server = request->server;
    struct pool *pool =
        route->audience == AUDIENCE_NODES ? server->upload_pool : server->reader_pool;
    struct error err;

    if (route->audience != AUDIENCE_ANYONE && !(request->db = pool_take(pool, &err))) {
        request_fail(request, &err);
        return;
    }
    route->handle(request);
    if (request->db)
        pool_give_back(pool, request->db);
    request->db = NULL;
}
