#include "ingest/api/routes.h"

#include <string.h>

#include "ingest/metrics.h"

/* docs/openapi.yaml describes the same, and a test compares the two. */
static const struct route routes[] = {
    {"POST", "/api/v1/uploads", AUDIENCE_NODES, POOL_UPLOADS, route_post_upload},
    {"GET", "/api/v1/jobs", AUDIENCE_USERS, POOL_REPLICA, route_list_jobs},
    {"GET", "/api/v1/jobs/*", AUDIENCE_USERS, POOL_READERS, route_get_job},
    {"GET", "/api/v1/profiles/*", AUDIENCE_USERS, POOL_READERS, route_get_profiles},
    {"GET", "/api/v1/trees/*", AUDIENCE_USERS, POOL_READERS, route_get_tree},
    {"GET", "/api/v1/ranks/*", AUDIENCE_USERS, POOL_READERS, route_get_ranks},
    {"GET", "/api/v1/exports/*", AUDIENCE_USERS, POOL_READERS, route_get_export},
    {"GET", "/api/v1/questions/*", AUDIENCE_USERS, POOL_REPLICA, route_get_question},
    {"GET", "/api/v1/me", AUDIENCE_USERS, POOL_NONE, route_get_me},
    {"GET", "/api/v1/compare", AUDIENCE_USERS, POOL_READERS, route_get_comparison},
    {"POST", "/api/v1/acknowledgements", AUDIENCE_USERS, POOL_READERS, route_post_acknowledgement},
    {"GET", "/api/v1/arrays/*", AUDIENCE_USERS, POOL_READERS, route_get_array},
    {"POST", "/api/v1/merges/*", AUDIENCE_USERS, POOL_READERS, route_post_merge},
    {"POST", "/api/v1/array-merges/*", AUDIENCE_USERS, POOL_READERS, route_post_array_merge},
    {"GET", "/api/v1/login", AUDIENCE_USERS_BY_MUNGE, POOL_NONE, route_get_login},
    {"GET", "/api/v1/health", AUDIENCE_ANYONE, POOL_NONE, route_get_health},
    {"GET", "/metrics", AUDIENCE_ANYONE, POOL_NONE, route_get_metrics},
    {"GET", "/", AUDIENCE_ANYONE, POOL_NONE, route_get_page},
    {"GET", "/jobs/*", AUDIENCE_ANYONE, POOL_NONE, route_get_page},
    {"GET", "/staff/*", AUDIENCE_ANYONE, POOL_NONE, route_get_page},
    {"GET", "/compare", AUDIENCE_ANYONE, POOL_NONE, route_get_page},
    {"GET", "/static/*", AUDIENCE_ANYONE, POOL_NONE, route_get_static_file},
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

/* Returns the pool that request->db is from. The primary stands in for a replica that is away. */
static struct pool *take_connection(struct request *request, struct error *err)
{
    enum pool_kind kind = request->route->pool;
    struct pool *pool = request->server->pools[kind];

    if (kind == POOL_REPLICA) {
        if (pool && (request->db = pool_take(pool, err)))
            return pool;
        metrics_count(METRIC_REPLICA_MISSES, pool != NULL);
        pool = request->server->pools[POOL_READERS];
    }
    request->db = pool_take(pool, err);
    return request->db ? pool : NULL;
}

/* Holding a connection also bounds how many requests decode or merge profiles at once. */
void route_run(struct request *request)
{
    struct error err;

    if (request->route->pool != POOL_NONE && !(request->pool = take_connection(request, &err))) {
        request_fail(request, &err);
        return;
    }
    request->route->handle(request);
    if (request->db)
        pool_give_back(request->pool, request->db);
    request->db = NULL;
}
