#include "ingest/merge/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>

#include "analysis/core/analysis.h"
#include "analysis/report/report.h"
#include "ingest/db/packed_json.h"
#include "ingest/json_memory.h"
#include "ingest/merge/batch.h"
#include "ingest/merge/feed.h"
#include "ingest/metrics.h"
#include "sql.h"

/* After a merge of more nodes than this, its memory goes back to the system. */
#define LARGE_JOB_NODES 32

/* A batch's analyses are all in memory at once, and a small upload can inflate to a lot. */
#define BATCH_JOBS 32
#define BATCH_INFLATED_BYTES (8 * MIB)
#define ID_SIZE sizeof ",9223372036854775807"

struct merge {
    struct analysis *analysis;
    const struct job *job; /* NULL if there was no upload */
    size_t inflated_bytes;
};

static void merge_release(struct merge *merge)
{
    bool large = merge->job && merge->job->nodes > LARGE_JOB_NODES;

    analysis_destroy(merge->analysis);
    if (large)
        malloc_trim(0);
}

/* `step_id` is NULL for the whole job. */
static int analyse(struct merge *merge, PGconn *db, const struct rules *rules,
                   const struct job_key *key, const uint32_t *step_id, struct error *err)
{
    struct db_params params = {0};
    int uploads;

    merge->analysis = analysis_create(rules, err);
    if (!merge->analysis)
        return -1;
    if (step_id)
        analysis_restrict_to_step(merge->analysis, *step_id);
    job_key_add(&params, key);
    db_add_number_if(&params, step_id != NULL, step_id ? *step_id : 0);
    db_add_text(&params, NULL); /* all nodes */
    uploads = feed_uploads(merge->analysis, db, &params, &merge->inflated_bytes, err);
    if (uploads <= 0)
        return uploads;
    merge->job = analysis_finish(merge->analysis, err);
    return merge->job ? 0 : -1;
}

static int analyse_whole(struct merge *merge, PGconn *db, const struct rules *rules,
                         const struct job_key *key, struct error *err)
{
    if (analyse(merge, db, rules, key, NULL, err) < 0)
        return -1;
    return merge->job ? 0 : error_set(err, "its uploads are gone");
}

static int write_merge(const struct merge *merge, PGconn *db, const PGresult *state,
                       struct error *err)
{
    struct batch batch = {0};
    int result = batch_add(&batch, state, 0, merge->job, err);

    if (result == 0)
        result = batch_write(&batch, db, err);
    batch_release(&batch);
    return result;
}

static int write_report(const struct merge *merge, PGconn *db, const PGresult *state,
                        struct error *err)
{
    struct job_key key = job_key_read(state);
    struct db_params params = {0};
    struct buffer report = {0};
    json_t *json = report_to_json(merge->job, NULL, NULL);
    int result = packed_json_write(json, &report);

    json_decref(json);
    job_key_add(&params, &key);
    db_add_bytes(&params, report.data, report.size);
    if (result == 0)
        result = db_run(db, sql_renew_report, &params, err);
    else
        error_set(err, "out of memory for a report");
    buffer_release(&report);
    return result;
}

static int redo(PGconn *db, const struct rules *rules, const PGresult *state, bool report_alone,
                struct error *err)
{
    struct job_key key = job_key_read(state);
    struct merge merge = {0};
    int result = analyse_whole(&merge, db, rules, &key, err);

    if (result == 0)
        result = (report_alone ? write_report : write_merge)(&merge, db, state, err);
    merge_release(&merge);
    metrics_count(result == 0 ? METRIC_MERGES : METRIC_MERGE_FAILURES, 1);
    return result;
}

bool merge_is_needed(const PGresult *state, const struct merge_order *order)
{
    int64_t age_s = db_number(state, 0, order->report_alone ? "report_age_s" : "rows_age_s");

    return db_number(state, 0, "merged_changes") < order->changes
           && (order->fresh_s == 0 || age_s >= order->fresh_s);
}

/* `params` holds the jobs' ids, with commas. */
static PGresult *lock_and_read_states(PGconn *db, const struct db_params *params, struct error *err)
{
    if (db_run(db, sql_lock_merges, params, err) < 0)
        return NULL;
    return db_query(db, sql_read_merge_states, params, err);
}

static int redo_if_needed(PGconn *db, const struct rules *rules, const struct merge_order *order,
                          struct error *err)
{
    struct db_params params = {0};
    PGresult *state;
    int result = 0;

    db_add_number(&params, order->stored_id);
    state = lock_and_read_states(db, &params, err);
    if (!state)
        return -1;
    if (PQntuples(state) > 0 && merge_is_needed(state, order))
        result = redo(db, rules, state, order->report_alone, err);
    PQclear(state);
    return result;
}

int merge_job(PGconn *db, const struct rules *rules, const struct merge_order *order,
              struct error *err)
{
    if (db_begin(db, err) < 0 || db_end(db, redo_if_needed(db, rules, order, err), err) < 0)
        return error_set(err, "cannot merge stored job %" PRId64 ": %s", order->stored_id,
                         err->text);
    return 0;
}

struct merge_order merge_order_of(const PGresult *state, int row)
{
    return (struct merge_order){.stored_id = db_number(state, row, "stored_id"),
                                .changes = db_number(state, row, "changes")};
}

static int add_if_stale(struct batch *batch, struct merge *merge, PGconn *db,
                        const struct rules *rules, const PGresult *states, int row,
                        struct error *err)
{
    struct job_key key = job_key_of_row(states, row);

    if (db_number(states, row, "merged_changes") >= db_number(states, row, "changes"))
        return 0;
    if (analyse_whole(merge, db, rules, &key, err) < 0)
        return -1;
    return batch_add(batch, states, row, merge->job, err);
}

/* Returns how many it merged, which is not all if they turn out large. */
static int redo_together(PGconn *db, const struct rules *rules, const PGresult *states,
                         struct error *err)
{
    struct merge merges[BATCH_JOBS] = {0};
    struct batch batch = {0};
    size_t bytes = 0;
    int result = 0;

    for (int row = 0; result == 0 && row < PQntuples(states) && bytes < BATCH_INFLATED_BYTES;
         row++) {
        result = add_if_stale(&batch, &merges[row], db, rules, states, row, err);
        bytes += merges[row].inflated_bytes;
    }
    if (result == 0)
        result = batch_write(&batch, db, err) < 0 ? -1 : (int)batch.jobs.count;
    batch_release(&batch);
    for (size_t i = 0; i < BATCH_JOBS; i++)
        merge_release(&merges[i]);
    return result;
}

/* In one transaction. A failure is not told, as it will come again when its job is merged alone. */
static bool merged_all_together(PGconn *db, const struct rules *rules, const PGresult *claimed)
{
    char ids[BATCH_JOBS * ID_SIZE];
    char *end = ids;
    struct db_params params = {0};
    PGresult *states = NULL;
    struct error err;
    int count;

    for (int row = 0; row < PQntuples(claimed); row++)
        end += sprintf(end, "%s%" PRId64, row ? "," : "", db_number(claimed, row, "stored_id"));
    db_add_text(&params, ids);
    if (db_begin(db, &err) == 0)
        states = lock_and_read_states(db, &params, &err);
    count = db_end(db, states ? redo_together(db, rules, states, &err) : -1, &err);
    PQclear(states);
    if (count > 0)
        metrics_count(METRIC_MERGES, count);
    return count == PQntuples(claimed);
}

static int merge_each(PGconn *db, const struct rules *rules, const PGresult *claimed,
                      struct error *err)
{
    int result = 0;

    for (int row = 0; row < PQntuples(claimed); row++) {
        struct merge_order order = merge_order_of(claimed, row);
        struct error failure;

        json_memory_reset();
        if (merge_job(db, rules, &order, &failure) < 0)
            result = error_set(err, "%s", failure.text);
    }
    return result;
}

int merge_next_due(PGconn *db, const struct rules *rules, bool only_endings, struct error *err)
{
    struct db_params params = {0};
    PGresult *claimed;
    bool done;
    int count;

    db_add_bool(&params, only_endings);
    db_add_number(&params, BATCH_JOBS);
    claimed = db_query(db, sql_claim_merges, &params, err);
    if (!claimed)
        return -1;
    count = PQntuples(claimed);
    done = count > 1 && merged_all_together(db, rules, claimed);
    if (!done && merge_each(db, rules, claimed, err) < 0)
        count = -1;
    PQclear(claimed);
    return count;
}

bool merge_any_is_due(PGconn *db)
{
    PGresult *due = db_query(db, sql_find_due_merge, NULL, NULL);
    bool found = PQntuples(due) > 0;

    PQclear(due);
    return found;
}

static int parse_report(void *context, const void *text, size_t size, struct error *err)
{
    json_t **report = context;

    *report = packed_json_read(text, size);
    return *report || errno == EBADMSG ? 0 : error_set(err, "out of memory for a report");
}

int merge_read_report(PGconn *db, const struct job_key *key, json_t **report, struct error *err)
{
    struct db_params params = {0};

    *report = NULL;
    job_key_add(&params, key);
    if (db_visit(db, sql_read_report, &params, parse_report, report, err) >= 0)
        return 0;
    json_decref(*report);
    *report = NULL;
    return -1;
}

int merge_step(PGconn *db, const struct rules *rules, const struct job_key *key, uint32_t step_id,
               json_t **report, struct error *err)
{
    struct merge merge = {0};
    int result = analyse(&merge, db, rules, key, &step_id, err);

    *report = merge.job ? report_to_json(merge.job, NULL, err) : NULL;
    if (merge.job && !*report)
        result = -1;
    merge_release(&merge);
    return result;
}
