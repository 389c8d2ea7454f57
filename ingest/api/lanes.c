#include "ingest/api/lanes.h"

#include "common/base/limits.h"
#include "ingest/merge/merge.h"
#include "sql.h"

#define HEAVY_BYTES ((int64_t)MIB)
#define HUGE_BYTES (16 * (int64_t)MIB)
#define BYTES_AN_UPLOAD 1024 /* that the smallest is as much work as */

void portion_add(struct db_params *params, const struct portion *portion)
{
    job_key_add(params, &portion->key);
    db_add_number_if(params, portion->step_id >= 0, portion->step_id);
    db_add_text(params, portion->nodes);
}

int lanes_weigh(struct request *request, const struct portion *portion, struct weight *weight)
{
    struct db_params params = {0};
    struct error err;
    PGresult *sums;

    *weight = (struct weight){0};
    portion_add(&params, portion);
    sums = db_query(request->db, sql_weigh_uploads, &params, &err);
    if (!sums)
        return request_fail(request, &err);
    *weight = (struct weight){db_number(sums, 0, "uploads"), db_number(sums, 0, "bytes"),
                              db_number(sums, 0, "largest"), db_bool(sums, 0, "just_ended")};
    PQclear(sums);
    return 0;
}

static enum pool_kind lane_of(const struct weight *weight, bool ending)
{
    int64_t bytes = weight->bytes + BYTES_AN_UPLOAD * weight->uploads;

    if (bytes <= HEAVY_BYTES)
        return POOL_READERS;
    if (ending)
        return POOL_ENDING;
    return bytes <= HUGE_BYTES ? POOL_HEAVY : POOL_HUGE;
}

static int change_pool(struct request *request, enum pool_kind kind)
{
    struct pool *pool = request->server->pools[kind];
    struct error err;

    if (pool == request->pool)
        return 0;
    pool_give_back(request->pool, request->db);
    request->pool = pool;
    request->db = pool_take(pool, &err);
    return request->db ? 0 : request_fail(request, &err);
}

int lanes_enter(struct request *request, const struct weight *weight, bool ending)
{
    return change_pool(request, lane_of(weight, ending));
}

/* `state` is of read_merge_states.sql. */
static int merge_in_lane(struct request *request, const PGresult *state, enum need need)
{
    const struct server *server = request->server;
    struct portion all = {job_key_read(state), .step_id = -1};
    struct merge_order order = merge_order_of(state, 0);
    enum pool_kind lane;
    struct weight weight;
    struct error err;

    if (lanes_weigh(request, &all, &weight) < 0)
        return -1;
    lane = lane_of(&weight, db_bool(state, 0, "has_ending"));
    if ((lane == POOL_HEAVY || lane == POOL_HUGE) && db_number(state, 0, "merged_changes") > 0) {
        order.fresh_s = server->config->snapshot_interval_s;
        order.report_alone = need == NEED_REPORT;
    }
    if (!merge_is_needed(state, &order))
        return 0;
    if (change_pool(request, lane) < 0)
        return -1;
    if (merge_job(request->db, server->rules, &order, &err) < 0)
        return request_fail(request, &err);
    return change_pool(request, POOL_READERS);
}

int lanes_merge(struct request *request, const struct job_key *key, enum need need)
{
    struct db_params params = {0};
    struct error err;
    PGresult *state;
    int result = 0;

    db_add_number(&params, key->stored_id);
    state = db_query(request->db, sql_read_merge_states, &params, &err);
    if (!state)
        return request_fail(request, &err);
    if (PQntuples(state) > 0
        && db_number(state, 0, "merged_changes") < db_number(state, 0, "changes"))
        result = merge_in_lane(request, state, need);
    PQclear(state);
    return result;
}

int lanes_merge_if_stale(struct request *request, const PGresult *found, enum need need)
{
    struct job_key key = job_key_read(found);

    return db_bool(found, 0, "stale") ? lanes_merge(request, &key, need) : 0;
}
