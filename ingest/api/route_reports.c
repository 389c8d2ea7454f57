/* One job's report: GET /api/v1/jobs/JOBID. */
#include <inttypes.h>
#include <string.h>

#include "analysis/report/derived.h"
#include "analysis/report/notes.h"
#include "analysis/report/reading.h"
#include "ingest/api/lanes.h"
#include "ingest/api/route_jobs.h"
#include "ingest/api/routes.h"
#include "ingest/log.h"
#include "ingest/merge/merge.h"
#include "ingest/regressions/points.h"

static const char *const job_parameters[] = {"step", JOB_PARAMETERS, NULL};

/* srun asks for its step's report as that ends. */
static json_t *load_step_report(struct request *request, const struct job_key *key,
                                uint32_t step_id)
{
    json_t *report = NULL;
    struct weight weight;
    struct error err;

    if (lanes_weigh(request, &(struct portion){*key, .step_id = step_id}, &weight) < 0
        || lanes_enter(request, &weight, weight.just_ended) < 0)
        return NULL;
    if (merge_step(request->db, request->server->rules, key, step_id, &report, &err) < 0)
        request_fail(request, &err);
    else if (!report)
        request_refuse(request, MHD_HTTP_NOT_FOUND, "there is no profile of step %s of job %s",
                       request_text(request, "step"), request->rest);
    return report;
}

static json_t *load_job_report(struct request *request, const PGresult *found)
{
    struct job_key key = job_key_read(found);
    json_t *report = NULL;
    struct error err;

    if (lanes_merge_if_stale(request, found, NEED_REPORT) < 0)
        return NULL;
    if (merge_read_report(request->db, &key, &report, &err) < 0)
        request_fail(request, &err);
    else if (!report)
        request_refuse(
            request, MHD_HTTP_INTERNAL_SERVER_ERROR,
            "the stored report of job %s is damaged: staff can run `siteprof remerge %s`",
            request->rest, request->rest);
    return report;
}

/* The link names the stored job, so it stays right when Slurm uses the id again. */
static json_t *link_to(const struct request *request, const json_t *summary, int64_t stored_id)
{
    const char *cluster = json_string_value(answer_value(summary, "cluster"));
    uid_t owner = (uid_t)json_integer_value(answer_value(summary, "uid"));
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

    json_array_foreach(value_at(report, "steps"), i, step) {
        if (count_at(step, "id") == STEP_BATCH)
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
    json_t *job = value_at(report, "job");
    json_t *summary = route_job_summary(found, 0);
    int failed = summary ? 0 : -1;

    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        failed |= json_object_set(job, fields[i], answer_value(summary, fields[i]));
    if (state)
        failed |= json_object_set_new(job, "state", json_string(state));
    if (!failed)
        failed = json_object_set_new(report, "url",
                                     link_to(request, summary, db_number(found, 0, "stored_id")));
    json_decref(summary);
    return failed || report_derive(report) < 0 ? -1 : report_add_notes(report);
}

/* A report is worth more than its history, so it is given even if that fails. */
static json_t *load_report(struct request *request, const PGresult *found, int64_t step_id)
{
    struct job_key key = job_key_read(found);
    json_t *report = step_id == ANY ? load_job_report(request, found)
                                    : load_step_report(request, &key, (uint32_t)step_id);
    struct db_params scope = {0};
    struct error err;

    access_add_scope(&scope, request);
    if (report && points_add_history(request->db, &scope, report, &err) < 0)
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

int route_get_job(struct request *request)
{
    return route_serve_job(request, job_parameters, answer_with_report);
}

json_t *route_load_report(struct request *request, const char *job_id, int64_t stored_id)
{
    PGresult *found = route_find_job(request, job_id, stored_id);
    json_t *report = found ? load_report(request, found, ANY) : NULL;

    PQclear(found);
    return report;
}

int route_read_run(struct request *request, const char *name, const json_t *report, int64_t *run)
{
    const char *text = request_text(request, name);
    struct error err;
    size_t number;

    if (!text || !is_run_id(text))
        return request_number(request, name, 1, INT32_MAX, run);
    if (report_find_run(report, text, &number, &err) < 0)
        return request_not_found(request, &err);
    *run = (int64_t)number;
    return 0;
}

int route_choose_run(struct request *request, const PGresult *found, int64_t step_id, int64_t *run)
{
    const char *text = request_text(request, "run");
    json_t *report = NULL;
    int result;

    if (text && is_run_id(text)) {
        report = load_report(request, found, step_id);
        if (!report)
            return -1;
    }
    result = route_read_run(request, "run", report, run);
    json_decref(report);
    return result;
}
