#include "ingest/merge/batch.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/report/reading.h"
#include "ingest/db/packed_json.h"
#include "ingest/json_text.h"
#include "ingest/merge/report_notes.h"
#include "ingest/regressions/points.h"
#include "sql.h"

#define OUT_OF_MEMORY "out of memory for a report"

static bool has_script(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id == STEP_BATCH)
            return true;
    return false;
}

static void put_largest_run(struct fields *object, const struct run *run, const json_t *report)
{
    const json_t *reported = json_array_get(value_at(report, "runs"), 0);

    put_json(object, "program", json_string(run->program));
    put_count(object, "ranks", run->ranks);
    put_text(object, "verdict", json_string_value(value_at(reported, "verdict")));
    put_text(object, "finding", run->finding_count ? run->findings[0].id : NULL);
}

static json_t *outcome_of(const struct merged_job *merged, int64_t changes, const json_t *report)
{
    const struct job *job = merged->job;
    struct fields object = {json_object()};

    put_count(&object, "stored_id", (uint64_t)merged->key.stored_id);
    put_count(&object, "changes", (uint64_t)changes);
    put_json(&object, "job", json_incref(value_at(report, "job")));
    put_json(&object, "complete", json_boolean(job->complete));
    put_json(&object, "has_script", json_boolean(has_script(job)));
    put_count(&object, "runs", job->run_count);
    put_count(&object, "start_us", job->start_us);
    put_count(&object, "end_us", job->end_us);
    if (job->run_count > 0)
        put_largest_run(&object, &job->runs[0], report);
    return object.json;
}

static int add_id(struct buffer *ids, const char *id)
{
    if (ids->size > 0 && buffer_append(ids, ",", 1) < 0)
        return -1;
    return buffer_append(ids, id, strlen(id));
}

int batch_add(struct batch *batch, const PGresult *states, int row, const struct job *job,
              const json_t *report, struct error *err)
{
    struct merged_job *merged;

    if (batch->jobs.count == 0) {
        batch->outcomes.json = json_array();
        batch->points.json = json_array();
    }
    if (vector_push(&batch->jobs, (struct merged_job){job_key_of_row(states, row), .job = job}) < 0)
        return error_set(err, OUT_OF_MEMORY);
    merged = &batch->jobs.items[batch->jobs.count - 1];
    merged->notes = report_notes(report);
    batch->replaces |= db_number(states, row, "merged_changes") > 0;
    put_item(&batch->outcomes, outcome_of(merged, db_number(states, row, "changes"), report));
    points_list(&batch->points, merged->key.stored_id, report);
    if (!merged->notes || packed_json_write(report, &merged->report) < 0
        || add_id(&batch->ids, db_text(states, row, "stored_id")) < 0)
        return error_set(err, OUT_OF_MEMORY);
    return 0;
}

static int clear_last_merges(const struct batch *batch, PGconn *db, struct error *err)
{
    for (size_t i = 0; batch->replaces && i < batch->jobs.count; i++) {
        struct db_params params = {0};

        job_key_add(&params, &batch->jobs.items[i].key);
        if (db_run(db, sql_clear_merge, &params, err) < 0)
            return -1;
    }
    return 0;
}

/* `sql` takes the jobs' ids and `list`, which is NULL if memory ran out. */
static int run_with_list(const struct batch *batch, PGconn *db, const char *sql, const json_t *list,
                         struct error *err)
{
    char *text = list ? json_text(list) : NULL;
    struct db_params params = {0};
    int result;

    db_add_text(&params, batch->ids.data);
    db_add_text(&params, text);
    result = text ? db_run(db, sql, &params, err) : error_set(err, OUT_OF_MEMORY);
    free(text);
    return result;
}

int batch_write(const struct batch *batch, PGconn *db, struct error *err)
{
    if (batch->jobs.count == 0)
        return 0;
    if (clear_last_merges(batch, db, err) < 0
        || merged_rows_write(db, batch->jobs.items, batch->jobs.count, err) < 0
        || run_with_list(batch, db, sql_write_points, batch->points.json, err) < 0)
        return -1;
    return run_with_list(batch, db, sql_finish_merges, batch->outcomes.json, err);
}

void batch_release(struct batch *batch)
{
    for (size_t i = 0; i < batch->jobs.count; i++) {
        buffer_release(&batch->jobs.items[i].report);
        free(batch->jobs.items[i].notes);
    }
    vector_release(&batch->jobs);
    buffer_release(&batch->ids);
    json_decref(batch->outcomes.json);
    json_decref(batch->points.json);
}
