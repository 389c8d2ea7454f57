/* GET /api/v1/jobs and /api/v1/jobs/JOBID, and /api/v1/profiles/JOBID. */
#include "ingest/route_jobs.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/api_terms.h"
#include "common/limits.h"
#include "common/report/step.h"
#include "common/text.h"
#include "ingest/log.h"
#include "ingest/merge.h"
#include "ingest/points.h"
#include "ingest/routes.h"
#include "sql.h"

#define LIST_DEFAULT_ROWS 50
#define LATEST_S 253402300800 /* the end of the year 9999 */

/* A number is ANY, and a text NULL, unless the request gives it. */
struct question {
    const char *cluster;
    const char *user;
    const char *program;
    const char *state;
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

static struct question question_of(const struct request *request, int64_t limit)
{
    return (struct question){
        .cluster = request_text(request, "cluster"),
        .user = request_text(request, "user"),
        .program = request_text(request, "program"),
        .state = request_text(request, "state"),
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

static PGresult *find_jobs(struct request *request, const struct question *question)
{
    struct db_params params = {0};
    struct error err;
    PGresult *jobs;

    access_add_scope(&params, request);
    db_add_text(&params, question->cluster);
    db_add_text(&params, question->user);
    add_filter(&params, question->job_id);
    add_filter(&params, question->array_job_id);
    add_filter(&params, question->array_task_id);
    add_filter(&params, question->restart_count);
    add_filter(&params, question->stored_id);
    add_filter(&params, question->before);
    db_add_number(&params, question->limit);
    db_add_text(&params, question->size);
    add_filter(&params, question->job_or_array_id);
    db_add_text(&params, question->program);
    db_add_text(&params, question->state);
    add_filter(&params, question->since);
    add_filter(&params, question->until);
    jobs = db_query_unprepared(request->db, sql_find_jobs, &params, &err);
    if (!jobs)
        request_fail(request, &err);
    return jobs;
}

static json_t *summary_of(const PGresult *jobs, int row)
{
    return json_loads(db_text(jobs, row, "summary"), 0, NULL);
}

static int read_job_id(struct request *request, const char *text, struct question *question)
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
        question->array_job_id = (int64_t)job_id;
        question->array_task_id = (int64_t)task_id;
    } else {
        question->job_id = (int64_t)job_id;
    }
    return 0;
}

/* In the list, an array's id finds all its tasks. */
static int read_search(struct request *request, struct question *question)
{
    const char *job = request_text(request, "job");

    if (job && read_job_id(request, job, question) < 0)
        return -1;
    question->job_or_array_id = question->job_id;
    question->job_id = ANY;
    return 0;
}

static int read_sort(struct request *request, struct question *question)
{
    const char *sort = request_text(request, "sort");

    if (!sort || strcmp(sort, "start") == 0)
        return 0;
    if (strcmp(sort, "cpu_s") != 0 && strcmp(sort, "elapsed_s") != 0)
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "sort must be start, cpu_s or elapsed_s, not '%.64s'", sort);
    question->size = sort;
    return 0;
}

int route_list_jobs(struct request *request)
{
    static const char *const parameters[] = {"user",  "cluster", "limit", "before",
                                             "job",   "program", "state", "since",
                                             "until", "sort",    NULL};
    struct question question = question_of(request, LIST_DEFAULT_ROWS);
    PGresult *jobs;
    json_t *rows;
    bool whole = true;

    if (request_allow_parameters(request, parameters) < 0
        || request_number(request, "limit", 1, API_MAX_ROWS, &question.limit) < 0
        || request_number(request, "before", 1, INT64_MAX, &question.before) < 0
        || request_number(request, "since", 0, LATEST_S, &question.since) < 0
        || request_number(request, "until", 0, LATEST_S, &question.until) < 0
        || read_search(request, &question) < 0 || read_sort(request, &question) < 0
        || !(jobs = find_jobs(request, &question)))
        return -1;
    rows = json_array();
    for (int row = 0; whole && row < PQntuples(jobs); row++)
        whole = json_array_append_new(rows, summary_of(jobs, row)) == 0;
    PQclear(jobs);
    request_answer_json(request, whole ? json_pack("{s:O}", "rows", rows) : NULL);
    json_decref(rows);
    return whole ? 0 : -1;
}

static int read_step(struct request *request, struct question *question)
{
    const char *step = request_text(request, "step");
    uint32_t step_id;

    if (!step)
        return 0;
    if (!step_parse(step, &step_id))
        return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                              "step must be a number, batch or interactive, not '%.64s'", step);
    question->step_id = step_id;
    return 0;
}

static json_t *load_step_report(struct request *request, const struct job_key *key,
                                uint32_t step_id)
{
    json_t *report = NULL;
    struct error err;

    if (merge_step(request->db, request->server->rules, key, step_id, &report, &err) < 0)
        request_fail(request, &err);
    else if (!report)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "there is no profile of step %s of job %s",
                       request_text(request, "step"), request->rest);
    return report;
}

static json_t *load_job_report(struct request *request, const struct job_key *key, bool stale)
{
    json_t *report = NULL;
    struct error err;

    if ((stale && merge_job(request->db, request->server->rules, key->stored_id, &err) < 0)
        || !(report = merge_read_report(request->db, key, &err)))
        request_fail(request, &err);
    return report;
}

/* The link names the stored job, so it stays right when Slurm uses the id again. */
static json_t *link_to(const struct request *request, const json_t *summary, int64_t stored_id)
{
    const char *cluster = json_string_value(json_object_get(summary, "cluster"));
    uid_t owner = (uid_t)json_integer_value(json_object_get(summary, "uid"));
    const char *base = request->server->config->public_url;
    const char *step = request_text(request, "step");
    char token[TOKEN_MAX_BYTES];
    bool has_token = access_make_link(request, stored_id, cluster, owner, token);

    if (!*base)
        return json_null();
    return json_sprintf("%s/jobs/%s?stored_id=%" PRId64 "%s%s%s%s", base, request->rest, stored_id,
                        step ? "&step=" : "", step ? step : "", has_token ? "#token=" : "",
                        has_token ? token : "");
}

static bool has_script(const json_t *report)
{
    const json_t *step;
    size_t i;

    json_array_foreach(json_object_get(report, "steps"), i, step) {
        if (json_integer_value(json_object_get(step, "id")) == STEP_BATCH)
            return true;
    }
    return false;
}

/* The row was read before the report was merged, so the script's upload may be news to it. */
static const char *slurm_state_of(const json_t *report, const PGresult *found)
{
    const char *state = db_text(found, 0, "slurm_state");

    return state && strcmp(state, "RUNNING") == 0 && has_script(report) ? NULL : state;
}

/* Adds what the analysis cannot know. Slurm's state is the job's, and not a step's. */
static int complete_report(json_t *report, const struct request *request, const PGresult *found)
{
    static const char *const fields[] = {"stored_id", "cluster", "account", "partition"};
    const char *state = request_text(request, "step") ? NULL : slurm_state_of(report, found);
    json_t *job = json_object_get(report, "job");
    json_t *summary = summary_of(found, 0);
    int failed = summary ? 0 : -1;

    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        failed |= json_object_set(job, fields[i], json_object_get(summary, fields[i]));
    if (state)
        failed |= json_object_set_new(job, "state", json_string(state));
    if (!failed)
        failed = json_object_set_new(report, "url",
                                     link_to(request, summary, db_number(found, 0, "stored_id")));
    json_decref(summary);
    return failed;
}

/* A report is worth more than its history, so it is given even if that fails. */
static json_t *load_report(struct request *request, const PGresult *found, int64_t step_id)
{
    struct job_key key = job_key_read(found);
    json_t *report = step_id == ANY ? load_job_report(request, &key, db_bool(found, 0, "stale"))
                                    : load_step_report(request, &key, (uint32_t)step_id);
    struct error err;

    if (report && points_add_history(request->db, report, &err) < 0)
        log_line("cannot compare job %s with earlier runs: %s", request->rest, err.text);
    if (!report || complete_report(report, request, found) == 0)
        return report;
    json_decref(report);
    request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory for a report");
    return NULL;
}

static int answer_with_report(struct request *request, const PGresult *found, int64_t step_id)
{
    json_t *report = load_report(request, found, step_id);

    return report ? request_answer_json(request, report) : -1;
}

static int refuse_unknown_job(struct request *request)
{
    return request_refuse(request, MHD_HTTP_NOT_FOUND,
                          "there is no profile of job %s that you may read", request->rest);
}

json_t *route_load_report(struct request *request, const char *job_id, int64_t stored_id)
{
    struct question question = question_of(request, 1);
    json_t *report = NULL;
    PGresult *found;

    request->rest = job_id;
    question.stored_id = stored_id ? stored_id : ANY;
    if (read_job_id(request, request->rest, &question) < 0
        || !(found = find_jobs(request, &question)))
        return NULL;
    if (PQntuples(found) > 0)
        report = load_report(request, found, ANY);
    else
        refuse_unknown_job(request);
    PQclear(found);
    return report;
}

int route_append_upload(void *context, const void *body, size_t size, struct error *err)
{
    struct buffer *uploads = context;
    uint32_t length = htole32((uint32_t)size);

    if (uploads->size > PROFILES_MAX_BYTES)
        return 0;
    if (buffer_append(uploads, &length, sizeof length) < 0
        || buffer_append(uploads, body, size) < 0)
        return error_set(err, "out of memory for a job's profiles");
    return 0;
}

static int answer_with_uploads(struct request *request, const PGresult *found, int64_t step_id)
{
    struct job_key key = job_key_read(found);
    struct db_params params = {0};
    struct buffer uploads = {0};
    struct MHD_Response *response;
    struct error err;
    int count;

    job_key_add(&params, &key);
    add_filter(&params, step_id);
    count = db_visit(request->db, sql_read_uploads, &params, route_append_upload, &uploads, &err);
    if (count > 0 && uploads.size <= PROFILES_MAX_BYTES
        && (response =
                MHD_create_response_from_buffer(uploads.size, uploads.data, MHD_RESPMEM_MUST_FREE)))
        return request_answer(request, MHD_HTTP_OK, response, "application/octet-stream");
    buffer_release(&uploads);
    if (count < 0)
        return request_fail(request, &err);
    if (count == 0)
        return request_refuse(request, MHD_HTTP_NOT_FOUND, "no such node profile of job %s is kept",
                              request->rest);
    return request_refuse(request, MHD_HTTP_BAD_REQUEST,
                          "the profiles of job %s are too large to send; ask for one step",
                          request->rest);
}

int route_serve_job(struct request *request, const char *const parameters[], job_answer *answer)
{
    struct question question = question_of(request, 1);
    PGresult *found;
    int result;

    if (request_allow_parameters(request, parameters) < 0
        || read_job_id(request, request->rest, &question) < 0 || read_step(request, &question) < 0
        || request_number(request, "restart", 0, UINT32_MAX, &question.restart_count) < 0
        || request_number(request, "stored_id", 1, INT64_MAX, &question.stored_id) < 0
        || !(found = find_jobs(request, &question)))
        return -1;
    if (PQntuples(found) > 0)
        result = answer(request, found, question.step_id);
    else
        result = refuse_unknown_job(request);
    PQclear(found);
    return result;
}

static const char *const job_parameters[] = {"step", JOB_PARAMETERS, NULL};

int route_get_job(struct request *request)
{
    return route_serve_job(request, job_parameters, answer_with_report);
}

int route_get_profiles(struct request *request)
{
    return route_serve_job(request, job_parameters, answer_with_uploads);
}
