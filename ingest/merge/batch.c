#include "ingest/merge/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/reading.h"
#include "analysis/report/report.h"
#include "ingest/db/packed_json.h"
#include "ingest/json_memory.h"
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

static int add_item(struct buffer *list, const char *item)
{
    if (list->size > 0 && buffer_append(list, ",", 1) < 0)
        return -1;
    return buffer_append(list, item, strlen(item));
}

/* This and the next take over their JSON, which is NULL if memory ran out. */
static int add_json(struct buffer *list, json_t *item)
{
    char *text = json_text(item);
    int result = text ? add_item(list, text) : -1;

    free(text);
    json_decref(item);
    return result;
}

static int add_each(struct buffer *list, json_t *array)
{
    int result = array ? 0 : -1;

    for (size_t i = 0; result == 0 && i < json_array_size(array); i++)
        result = add_json(list, json_incref(json_array_get(array, i)));
    json_decref(array);
    return result;
}

static int add_report(struct batch *batch, struct merged_job *merged, int64_t changes,
                      const json_t *report)
{
    if (add_json(&batch->outcomes, outcome_of(merged, changes, report)) < 0
        || add_each(&batch->points, points_list(merged->key.stored_id, report)) < 0)
        return -1;
    merged->notes = report_notes(report);
    return merged->notes ? packed_json_write(report, &merged->report) : -1;
}

static const json_t *report_in_arena(const struct job *job, struct arena *arena)
{
    const json_t *report;

    json_memory_use_arena(arena);
    report = report_to_json(job, NULL, NULL);
    json_memory_use_arena(NULL);
    return report;
}

int batch_add(struct batch *batch, const PGresult *states, int row, const struct job *job,
              struct error *err)
{
    struct arena arena = {0};
    struct merged_job *merged;
    const json_t *report;
    int result;

    if (vector_push(&batch->jobs, (struct merged_job){job_key_of_row(states, row), .job = job}) < 0
        || add_item(&batch->ids, db_text(states, row, "stored_id")) < 0)
        return error_set(err, OUT_OF_MEMORY);
    merged = &batch->jobs.items[batch->jobs.count - 1];
    batch->replaces |= db_number(states, row, "merged_changes") > 0;
    report = report_in_arena(job, &arena);
    result = report ? add_report(batch, merged, db_number(states, row, "changes"), report) : -1;
    arena_release(&arena);
    return result < 0 ? error_set(err, OUT_OF_MEMORY) : 0;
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

/* `sql` takes the jobs' ids, and `list` as an array. */
static int run_with_list(const struct batch *batch, PGconn *db, const char *sql,
                         const struct buffer *list, struct error *err)
{
    struct db_params params = {0};
    char *array;
    int result;

    if (asprintf(&array, "[%s]", list->data ?: "") < 0)
        return error_set(err, OUT_OF_MEMORY);
    db_add_text(&params, batch->ids.data);
    db_add_text(&params, array);
    result = db_run(db, sql, &params, err);
    free(array);
    return result;
}

int batch_write(const struct batch *batch, PGconn *db, struct error *err)
{
    if (batch->jobs.count == 0)
        return 0;
    if (clear_last_merges(batch, db, err) < 0
        || merged_rows_write(db, batch->jobs.items, batch->jobs.count, err) < 0
        || run_with_list(batch, db, sql_write_points, &batch->points, err) < 0)
        return -1;
    return run_with_list(batch, db, sql_finish_merges, &batch->outcomes, err);
}

void batch_release(struct batch *batch)
{
    for (size_t i = 0; i < batch->jobs.count; i++) {
        buffer_release(&batch->jobs.items[i].report);
        free(batch->jobs.items[i].notes);
    }
    vector_release(&batch->jobs);
    buffer_release(&batch->ids);
    buffer_release(&batch->outcomes);
    buffer_release(&batch->points);
}
