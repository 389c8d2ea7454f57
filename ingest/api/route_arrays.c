/* GET /api/v1/arrays/ID: one report over the tasks of a job array.
 * POST /api/v1/array-merges/ID: staff have them all merged again. */
#include <string.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "ingest/api/lanes.h"
#include "ingest/api/routes.h"
#include "sql.h"

/* Tasks that are not merged in this time count as they were last merged. */
#define MERGING_MS 3000

static PGresult *find_tasks(struct request *request, uint64_t array_id)
{
    struct db_params params = {0};
    struct error err;
    PGresult *tasks;

    access_add_scope(&params, request);
    db_add_text(&params, request_text(request, "cluster"));
    db_add_number(&params, (int64_t)array_id);
    tasks = db_query_unprepared(request->db, sql_find_array_tasks, &params, &err);
    if (!tasks)
        request_fail(request, &err);
    return tasks;
}

static int merge_stale_tasks(struct request *request, const PGresult *tasks)
{
    int64_t deadline = deadline_in(MERGING_MS);

    for (int row = 0; row < PQntuples(tasks) && deadline_left_ms(deadline) > 0; row++) {
        struct job_key key = job_key_of_row(tasks, row);

        if (db_bool(tasks, row, "stale") && lanes_merge(request, &key, NEED_ROWS) < 0)
            return -1;
    }
    return 0;
}

/* As an SQL array. */
static int list_ids(const PGresult *tasks, struct buffer *ids)
{
    for (int row = 0; row < PQntuples(tasks); row++) {
        const char *id = db_text(tasks, row, "stored_id");

        if (buffer_append(ids, row ? "," : "{", 1) < 0 || buffer_append(ids, id, strlen(id)) < 0)
            return -1;
    }
    return buffer_append(ids, "}", 1);
}

/* `sql` takes the tasks' ids. On failure it refuses the request. */
static PGresult *query_tasks(struct request *request, const char *sql, const PGresult *tasks)
{
    struct error err = {"out of memory for an array's tasks"};
    struct db_params params = {0};
    struct buffer ids = {0};
    PGresult *rows = NULL;

    if (list_ids(tasks, &ids) == 0) {
        db_add_text(&params, ids.data);
        rows = db_query_unprepared(request->db, sql, &params, &err);
    }
    if (!rows)
        request_fail(request, &err);
    buffer_release(&ids);
    return rows;
}

static int answer_with_report(struct request *request, const PGresult *tasks)
{
    PGresult *report;
    int result;

    if (merge_stale_tasks(request, tasks) < 0
        || !(report = query_tasks(request, sql_read_array_report, tasks)))
        return -1;
    if (PQntuples(report) == 0)
        result = request_refuse(request, MHD_HTTP_NOT_FOUND, "the array was deleted meanwhile");
    else
        result = request_answer_json(request, json_loads(db_text(report, 0, "answer"), 0, NULL));
    PQclear(report);
    return result;
}

/* An array may have more tasks than one request could merge, so that is left to the background. */
static int have_merged_again(struct request *request, const PGresult *tasks)
{
    PGresult *marked = query_tasks(request, sql_mark_tasks_stale, tasks);
    json_int_t count;

    if (!marked)
        return -1;
    count = db_number(marked, 0, "tasks");
    PQclear(marked);
    if (count == 0)
        return request_refuse(
            request, MHD_HTTP_GONE,
            "the uploads of array %s are deleted, so its reports stay as they are", request->rest);
    return request_answer_json(request, json_pack("{s:I, s:I}", "tasks", count, "tasks_left",
                                                  (json_int_t)PQntuples(tasks) - count));
}

static int serve_array(struct request *request,
                       int (*answer)(struct request *request, const PGresult *tasks))
{
    static const char *const parameters[] = {"cluster", NULL};
    uint64_t array_id;
    PGresult *tasks;
    int result = -1;

    if (request_allow_parameters(request, parameters) < 0)
        return -1;
    if (!text_to_number(request->rest, UINT32_MAX, &array_id))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "an array's id is like 123, not '%.64s'", request->rest);
    tasks = find_tasks(request, array_id);
    if (tasks && PQntuples(tasks) == 0)
        request_refuse(request, MHD_HTTP_NOT_FOUND,
                       "there is no profile of an array %s that you may read", request->rest);
    else if (tasks)
        result = answer(request, tasks);
    PQclear(tasks);
    return result;
}

int route_get_array(struct request *request)
{
    return serve_array(request, answer_with_report);
}

int route_post_array_merge(struct request *request)
{
    return access_allow_staff_to_change(request) < 0 ? -1 : serve_array(request, have_merged_again);
}
