/* Finds the jobs that the asker may see: for GET /api/v1/jobs, and for the routes about one. */
#include "ingest/api/route_jobs.h"

#include <stdio.h>
#include <string.h>

#include "analysis/report/step.h"
#include "common/base/text.h"
#include "common/site/api_terms.h"
#include "ingest/api/routes.h"
#include "sql.h"

#define LIST_DEFAULT_ROWS 50
#define LATEST_S 253402300800 /* the end of the year 9999 */

/* A number is ANY, and a text NULL, unless the request gives it. */
struct job_search {
    const char *cluster;
    const char *user;
    const char *program;
    const char *state;
    const char *name; /* a part of it */
    const char *complete;
    const char *account;
    const char *partition;
    const char *size; /* to sort by */
    int64_t job_or_array_id;
    int64_t since;
    int64_t until;
    int64_t job_id;
    int64_t array_job_id;
    int64_t array_task_id;
    int64_t restart_count;
    int64_t stored_id;
    int64_t before;
    int64_t limit;
    int64_t step_id;
};

static struct job_search search_of(const struct request *request, int64_t limit)
{
    return (struct job_search){
        .cluster = request_text(request, "cluster"),
        .user = request_text(request, "user"),
        .program = request_text(request, "program"),
        .state = request_text(request, "state"),
        .name = request_text(request, "name"),
        .complete = request_text(request, "complete"),
        .account = request_text(request, "account"),
        .partition = request_text(request, "partition"),
        .job_or_array_id = ANY,
        .since = ANY,
        .until = ANY,
        .job_id = ANY,
        .array_job_id = ANY,
        .array_task_id = ANY,
        .restart_count = ANY,
        .stored_id = ANY,
        .before = ANY,
        .limit = limit,
        .step_id = ANY,
    };
}

static void add_filter(struct db_params *params, int64_t value)
{
    db_add_number_if(params, value != ANY, value);
}

static PGresult *find_jobs(struct request *request, const struct job_search *search)
{
    struct db_params params = {0};
    struct error err;
    PGresult *jobs;

    access_add_scope(&params, request);
    db_add_text(&params, search->cluster);
    db_add_text(&params, search->user);
    add_filter(&params, search->job_id);
    add_filter(&params, search->array_job_id);
    add_filter(&params, search->array_task_id);
    add_filter(&params, search->restart_count);
    add_filter(&params, search->stored_id);
    add_filter(&params, search->before);
    db_add_number(&params, search->limit);
    db_add_text(&params, search->size);
    add_filter(&params, search->job_or_array_id);
    db_add_text(&params, search->program);
    db_add_text(&params, search->state);
    add_filter(&params, search->since);
    add_filter(&params, search->until);
    db_add_text(&params, search->name);
    db_add_text(&params, search->complete);
    db_add_text(&params, search->account);
    db_add_text(&params, search->partition);
    jobs = db_query_unprepared(request->db, sql_find_jobs, &params, &err);
    if (!jobs)
        request_fail(request, &err);
    return jobs;
}

json_t *route_job_summary(const PGresult *jobs, int row)
{
    return json_loads(db_text(jobs, row, "summary"), 0, NULL);
}

static int read_job_id(struct request *request, const char *text, struct job_search *search)
{
    char copy[32];
    char *task = copy;
    bool fits = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy;
    const char *job = strsep(&task, "_");
    uint64_t job_id;
    uint64_t task_id;

    if (!fits || !text_to_number(job, UINT32_MAX, &job_id)
        || (task && !text_to_number(task, UINT32_MAX, &task_id)))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "a job id is like 123 or 123_4, not '%.64s'", text);
    if (task) {
        search->array_job_id = (int64_t)job_id;
        search->array_task_id = (int64_t)task_id;
    } else {
        search->job_id = (int64_t)job_id;
    }
    return 0;
}

/* In the list, an array's id finds all its tasks. */
static int read_search(struct request *request, struct job_search *search)
{
    const char *job = request_text(request, "job");

    if (search->complete && !text_is_one_of(search->complete, "yes|no"))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "complete must be yes or no, not '%.64s'", search->complete);
    if (job && read_job_id(request, job, search) < 0)
        return -1;
    search->job_or_array_id = search->job_id;
    search->job_id = ANY;
    return 0;
}

static int read_sort(struct request *request, struct job_search *search)
{
    const char *sort = request_text(request, "sort");

    if (!sort || strcmp(sort, "start") == 0)
        return 0;
    if (strcmp(sort, "cpu_s") != 0 && strcmp(sort, "elapsed_s") != 0)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "sort must be start, cpu_s or elapsed_s, not '%.64s'", sort);
    search->size = sort;
    return 0;
}

int route_list_jobs(struct request *request)
{
    static const char *const parameters[] = {"user",    "cluster",  "limit",   "before",    "job",
                                             "program", "state",    "since",   "until",     "sort",
                                             "name",    "complete", "account", "partition", NULL};
    struct job_search search = search_of(request, LIST_DEFAULT_ROWS);
    PGresult *jobs;
    json_t *rows;
    bool whole = true;

    if (request_allow_parameters(request, parameters) < 0
        || request_number(request, "limit", 1, API_MAX_ROWS, &search.limit) < 0
        || request_number(request, "before", 1, INT64_MAX, &search.before) < 0
        || request_number(request, "since", 0, LATEST_S, &search.since) < 0
        || request_number(request, "until", 0, LATEST_S, &search.until) < 0
        || read_search(request, &search) < 0 || read_sort(request, &search) < 0
        || !(jobs = find_jobs(request, &search)))
        return -1;
    rows = json_array();
    for (int row = 0; whole && row < PQntuples(jobs); row++)
        whole = json_array_append_new(rows, route_job_summary(jobs, row)) == 0;
    PQclear(jobs);
    request_answer_json(request, whole ? json_pack("{s:O}", "rows", rows) : NULL);
    json_decref(rows);
    return whole ? 0 : -1;
}

static int read_step(struct request *request, struct job_search *search)
{
    const char *step = request_text(request, "step");
    uint32_t step_id;

    if (!step)
        return 0;
    if (!step_parse(step, &step_id))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "step must be a number, batch or interactive, not '%.64s'", step);
    search->step_id = step_id;
    return 0;
}

static PGresult *find_one_job(struct request *request, const struct job_search *search)
{
    PGresult *found = find_jobs(request, search);

    if (found && PQntuples(found) == 0 && access_use_other_proof(request)) {
        PQclear(found);
        found = find_jobs(request, search);
    }
    if (!found || PQntuples(found) > 0)
        return found;
    PQclear(found);
    request_refuse(request, MHD_HTTP_NOT_FOUND, "there is no profile of job %s that you may read",
                   request->rest);
    return NULL;
}

PGresult *route_find_job(struct request *request, const char *job_id, int64_t stored_id)
{
    struct job_search search = search_of(request, 1);

    request->rest = job_id;
    search.stored_id = stored_id ? stored_id : ANY;
    return read_job_id(request, job_id, &search) < 0 ? NULL : find_one_job(request, &search);
}

int route_serve_job(struct request *request, const char *const parameters[], job_answer *answer)
{
    struct job_search search = search_of(request, 1);
    PGresult *found;
    int result;

    if (request_allow_parameters(request, parameters) < 0
        || read_job_id(request, request->rest, &search) < 0 || read_step(request, &search) < 0
        || request_number(request, "restart", 0, UINT32_MAX, &search.restart_count) < 0
        || request_number(request, "stored_id", 1, INT64_MAX, &search.stored_id) < 0
        || !(found = find_one_job(request, &search)))
        return -1;
    result = answer(request, found, search.step_id);
    PQclear(found);
    return result;
}
