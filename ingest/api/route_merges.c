/* POST /api/v1/merges/JOBID: staff have a job merged again from its uploads. */
#include "analysis/report/reading.h"
#include "ingest/api/lanes.h"
#include "ingest/api/route_jobs.h"
#include "ingest/api/routes.h"
#include "ingest/merge/merge.h"
#include "sql.h"

static int answer_with_outcome(struct request *request, const struct job_key *key)
{
    json_t *report;
    json_t *outcome;
    const json_t *job;
    struct error err;

    if (merge_read_report(request->db, key, &report, &err) < 0)
        return request_fail(request, &err);
    job = value_at(report, "job");
    outcome = json_pack("{s:I, s:O?, s:O?, s:I}", "stored_id", (json_int_t)key->stored_id,
                        "array_job_id", value_at(job, "array_job_id"), "array_task_id",
                        value_at(job, "array_task_id"), "profiles_unreadable",
                        (json_int_t)count_at(value_at(report, "quality"), "profiles_unreadable"));
    json_decref(report);
    return request_answer_json(request, outcome);
}

static int merge_again(struct request *request, const PGresult *found, int64_t step_id)
{
    struct portion all = {job_key_read(found), .step_id = step_id};
    struct db_params params = {0};
    struct weight weight;
    struct error err;

    if (lanes_weigh(request, &all, &weight) < 0)
        return -1;
    if (weight.uploads == 0)
        return request_refuse(request, MHD_HTTP_GONE,
                              "the uploads of job %s are deleted, so its report stays as it is",
                              request->rest);
    db_add_number(&params, all.key.stored_id);
    if (db_run(request->db, sql_mark_stale, &params, &err) < 0)
        return request_fail(request, &err);
    return lanes_merge(request, &all.key, NEED_ROWS) < 0 ? -1
                                                         : answer_with_outcome(request, &all.key);
}

int route_post_merge(struct request *request)
{
    static const char *const parameters[] = {JOB_PARAMETERS, NULL};

    if (access_allow_staff_to_change(request) < 0)
        return -1;
    return route_serve_job(request, parameters, merge_again);
}
