#include "ingest/merge/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

#include "analysis/core/analysis.h"
#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "ingest/db/packed_json.h"
#include "ingest/json_text.h"
#include "ingest/merge/feed.h"
#include "ingest/merge/merged_rows.h"
#include "ingest/merge/report_notes.h"
#include "ingest/metrics.h"
#include "ingest/regressions/points.h"
#include "sql.h"

/* After a merge of more nodes than this, its memory goes back to the system. */
#define LARGE_JOB_NODES 32

struct merge {
    struct analysis *analysis;
    const struct job *job;
    json_t *report; /* NULL if there was no upload */
};

static void merge_release(struct merge *merge)
{
    bool large = merge->job && merge->job->nodes > LARGE_JOB_NODES;

    json_decref(merge->report);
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
    uploads = feed_uploads(merge->analysis, db, &params, err);
    if (uploads <= 0)
        return uploads;
    merge->job = analysis_finish(merge->analysis, err);
    if (merge->job)
        merge->report = report_to_json(merge->job, NULL, err);
    return merge->report ? 0 : -1;
}

static bool has_script(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id == STEP_BATCH)
            return true;
    return false;
}

static const char *verdict_of_largest_run(const json_t *report)
{
    const json_t *run = json_array_get(value_at(report, "runs"), 0);

    return json_string_value(value_at(run, "verdict"));
}

static int finish(const struct merge *merge, PGconn *db, const struct job_key *key, int64_t changes,
                  struct error *err)
{
    const struct run *largest = merge->job->run_count > 0 ? &merge->job->runs[0] : NULL;
    struct buffer report = {0};
    bool packed = packed_json_write(merge->report, &report) == 0;
    char *header = json_text(value_at(merge->report, "job"));
    char *notes = report_notes(merge->report);
    struct db_params params = {0};
    int result;

    job_key_add(&params, key);
    db_add_number(&params, changes);
    db_add_bytes(&params, report.data, report.size);
    db_add_text(&params, header);
    db_add_bool(&params, merge->job->complete);
    db_add_number(&params, (int64_t)merge->job->run_count);
    db_add_text(&params, largest ? largest->program : NULL);
    db_add_number_if(&params, largest != NULL, largest ? largest->ranks : 0);
    db_add_bool(&params, has_script(merge->job));
    db_add_text(&params, verdict_of_largest_run(merge->report));
    db_add_text(&params, largest && largest->finding_count ? largest->findings[0].id : NULL);
    db_add_number(&params, (int64_t)merge->job->start_us);
    db_add_number(&params, (int64_t)merge->job->end_us);
    db_add_text(&params, notes);
    if (packed && header && notes)
        result = db_run(db, sql_finish_merge, &params, err);
    else
        result = error_set(err, "out of memory for a report");
    free(notes);
    free(header);
    buffer_release(&report);
    return result;
}

static int clear_last_merge(PGconn *db, const struct job_key *key, struct error *err)
{
    struct db_params params = {0};

    job_key_add(&params, key);
    return db_run(db, sql_clear_merge, &params, err);
}

static int write_merge(const struct merge *merge, PGconn *db, const PGresult *state,
                       struct error *err)
{
    struct job_key key = job_key_read(state);
    bool merged_before = db_number(state, 0, "merged_changes") > 0;

    if (merged_before && clear_last_merge(db, &key, err) < 0)
        return -1;
    if (merged_rows_write(db, &key, merge->job, err) < 0
        || points_write(db, key.stored_id, merge->report, merged_before, err) < 0)
        return -1;
    return finish(merge, db, &key, db_number(state, 0, "changes"), err);
}

static int write_report(const struct merge *merge, PGconn *db, const PGresult *state,
                        struct error *err)
{
    struct job_key key = job_key_read(state);
    struct db_params params = {0};
    struct buffer report = {0};
    int result = packed_json_write(merge->report, &report);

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
    int result = analyse(&merge, db, rules, &key, NULL, err);

    if (result == 0 && !merge.report)
        result = error_set(err, "its uploads are gone");
    else if (result == 0)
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

static int redo_if_needed(PGconn *db, const struct rules *rules, const struct merge_order *order,
                          struct error *err)
{
    struct db_params params = {0};
    PGresult *state;
    int result = 0;

    db_add_number(&params, order->stored_id);
    if (db_run(db, sql_lock_merge, &params, err) < 0)
        return -1;
    state = db_query(db, sql_read_merge_state, &params, err);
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

struct merge_order merge_order_of(const PGresult *state)
{
    return (struct merge_order){.stored_id = db_number(state, 0, "stored_id"),
                                .changes = db_number(state, 0, "changes")};
}

int merge_next_due(PGconn *db, const struct rules *rules, bool only_endings, struct error *err)
{
    struct db_params params = {0};
    PGresult *claimed;
    int count;

    db_add_bool(&params, only_endings);
    claimed = db_query(db, sql_claim_merge, &params, err);
    count = claimed ? PQntuples(claimed) : -1;
    if (count > 0) {
        struct merge_order order = merge_order_of(claimed);

        count = merge_job(db, rules, &order, err) < 0 ? -1 : 1;
    }
    PQclear(claimed);
    return count;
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

    *report = json_incref(merge.report);
    merge_release(&merge);
    return result;
}
