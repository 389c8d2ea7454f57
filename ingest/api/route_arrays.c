/* GET /api/v1/arrays/ID: one report over the tasks of a job array. */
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

static int answer_with_report(struct request *request, const PGresult *tasks)
{
    struct error err = {"out of memory for an array's tasks"};
    struct db_params params = {0};
    struct buffer ids = {0};
    PGresult *report = NULL;
    int result;

    if (list_ids(tasks, &ids) == 0) {
        db_add_text(&params, ids.data);
        report = db_query_unprepared(request->db, sql_read_array_report, &params, &err);
    }
    if (!report)
        result = request_fail(request, &err);
    else if (PQntuples(report) == 0)
        result = request_refuse(request, MHD_HTTP_NOT_FOUND, "the array was deleted meanwhile");
    else
        result = request_answer_json(request, json_loads(db_text(report, 0, "answer"), 0, NULL));
    PQclear(report);
    buffer_release(&ids);
    return result;
}

int route_get_array(struct request *request)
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
    else if (tasks && merge_stale_tasks(request, tasks) == 0)
        result = answer_with_report(request, tasks);
    PQclear(tasks);
    return result;
}
