/* What the routes about one job share. */
#ifndef SITEPROF_INGEST_API_ROUTE_JOBS_H
#define SITEPROF_INGEST_API_ROUTE_JOBS_H

#include "common/base/limits.h"
#include "ingest/http/request.h"

#define PROFILES_MAX_BYTES (200 * MIB)
#define JOB_PARAMETERS "cluster", "restart", "stored_id"
#define ANY (-1) /* for a number that the request does not give */

/* `found` has the job's row of sql/queries/jobs/find_jobs.sql. */
typedef int job_answer(struct request *request, const PGresult *found, int64_t step_id);

/* Finds the job that the request names and that its asker may read, or refuses the request. */
int route_serve_job(struct request *request, const char *const parameters[], job_answer *answer);

/* The row of the newest job with this id that the asker may see, or with `stored_id` unless that is
 * 0. On failure it refuses the request and returns NULL. */
PGresult *route_find_job(struct request *request, const char *job_id, int64_t stored_id);

/* A found job as the list of jobs shows it. */
json_t *route_job_summary(const PGresult *jobs, int row);

/* A db_visitor that adds a length and an upload to a buffer. */
int route_append_upload(void *context, const void *body, size_t size, struct error *err);

/* route_reports.c has the rest. The report of the job that route_find_job() finds. It fails in the
 * same way. */
json_t *route_load_report(struct request *request, const char *job_id, int64_t stored_id);

/* Both leave `*run` alone if the parameter is absent. It holds a run's number, or its id in the
 * job's report, which the second loads for the parameter `run` if need be. */
int route_read_run(struct request *request, const char *name, const json_t *report, int64_t *run);
int route_choose_run(struct request *request, const PGresult *found, int64_t step_id, int64_t *run);

#endif
