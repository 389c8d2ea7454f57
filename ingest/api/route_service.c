/* The routes that hold no job's data: health, metrics, login and who is asking. */
#include <stdlib.h>
#include <string.h>

#include "ingest/api/routes.h"
#include "ingest/auth/users.h"
#include "ingest/db/health.h"
#include "ingest/metrics.h"
#include "sql.h"

/* Anyone may cause these two, so they have a connection of their own and log nothing; uploads and
 * the background work log the same failure. */
static int check_health(const struct request *request, struct error *err)
{
    struct pool *pool = request->server->pools[POOL_PROBES];
    PGconn *db = pool_take(pool, err);
    int result;

    if (!db)
        return -1;
    result = health_check(db, err);
    pool_give_back(pool, db);
    return result;
}

static PGresult *read_backlog(const struct request *request)
{
    struct pool *pool = request->server->pools[POOL_PROBES];
    struct error err;
    PGconn *db = pool_take(pool, &err);
    PGresult *result = db ? db_query(db, sql_read_backlog, NULL, &err) : NULL;

    if (db)
        pool_give_back(pool, db);
    return result;
}

int route_get_health(struct request *request)
{
    struct error err;

    if (check_health(request, &err) < 0)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s: its log says more",
                              request_describe_failure(&err));
    return request_answer_json(
        request, json_pack("{s:s, s:s}", "status", "ok", "version", SITEPROF_VERSION));
}

static void print_backlog(const PGresult *backlog, FILE *out)
{
    metrics_print_gauge(out, "database_up", "Whether the database answers.", backlog != NULL);
    if (!backlog)
        return;
    metrics_print_gauge(out, "jobs_to_merge", "Jobs that await a merge, by any daemon.",
                        db_number(backlog, 0, "merges"));
    metrics_print_gauge(out, "jobs_to_roll_up", "Jobs that the daily totals are behind on.",
                        db_number(backlog, 0, "rollups"));
    metrics_print_gauge(out, "series_to_examine", "Series that await a look for regressions.",
                        db_number(backlog, 0, "series"));
}

int route_get_metrics(struct request *request)
{
    PGresult *backlog = read_backlog(request);
    struct MHD_Response *response = NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (out) {
        metrics_print(out);
        print_backlog(backlog, out);
        if (fclose(out) == 0)
            response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
    }
    free(text);
    PQclear(backlog);
    return request_answer(request, MHD_HTTP_OK, response, "text/plain; version=0.0.4");
}

int route_get_login(struct request *request)
{
    static const char *const parameters[] = {NULL};
    const char *base = request->server->config->public_url;
    char token[TOKEN_MAX_BYTES];
    int64_t expires_s;

    if (request_allow_parameters(request, parameters) < 0
        || access_make_login(request, &expires_s, token) < 0)
        return -1;
    return request_answer_json(request, json_pack("{s:o, s:I}", "url",
                                                  json_sprintf("%s/#login=%s", base, token),
                                                  "expires", (json_int_t)expires_s));
}

/* `list` reads "cluster/account,cluster/account", and may be NULL. */
static json_t *accounts_to_json(const char *list)
{
    json_t *accounts = json_array();

    while (list && *list) {
        size_t length = strcspn(list, ",");
        size_t slash = strcspn(list, "/");

        if (slash < length)
            json_array_append_new(accounts,
                                  json_pack("{s:s%, s:s%}", "cluster", list, slash, "account",
                                            list + slash + 1, length - slash - 1));
        list += length + (list[length] == ',');
    }
    return accounts;
}

/* This machine's names are those of the first cluster's users alone. */
int route_get_me(struct request *request)
{
    static const char *const parameters[] = {NULL};
    static const char *const proofs[] = {
        [PROOF_MUNGE] = "munge", [PROOF_LINK] = "link", [PROOF_PROXY] = "proxy"};
    const struct asker *asker = &request->asker;
    char name[USERS_NAME_SIZE] = "";

    if (request_allow_parameters(request, parameters) < 0)
        return -1;
    if (asker->cluster == &request->server->clusters.list[0])
        users_find_name(asker->uid, name);
    return request_answer_json(
        request, json_pack("{s:s?, s:I, s:s, s:s, s:o}", "user", *name ? name : NULL, "uid",
                           (json_int_t)asker->uid, "role", access_role(request), "proof",
                           proofs[asker->proof], "accounts",
                           accounts_to_json(asker->only_job ? NULL : asker->accounts.data)));
}
