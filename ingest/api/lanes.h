/* Keeps requests that read many uploads out of the way of all others.
 *
 * Such work takes seconds, and about six times the uploads' size in memory. So a request weighs the
 * uploads first, and for many changes its connection for one of a small pool, which is its lane. It
 * holds none while it waits. Jobs that are ending have a lane to themselves.
 *
 * Each function refuses the request if it fails. */
#ifndef SITEPROF_INGEST_API_LANES_H
#define SITEPROF_INGEST_API_LANES_H

#include "ingest/db/store.h"
#include "ingest/http/request.h"

/* Some of a job's uploads. */
struct portion {
    struct job_key key;
    int64_t step_id;   /* negative for all */
    const char *nodes; /* as an SQL array, or NULL for all */
};

struct weight {
    int64_t uploads;
    int64_t bytes;
    int64_t largest;
    bool just_ended; /* on one of the nodes */
};

/* Adds the parameters of read_uploads.sql. */
void portion_add(struct db_params *params, const struct portion *portion);

int lanes_weigh(struct request *request, const struct portion *portion, struct weight *weight);

/* Leaves request->db as one on which so much may be read. */
int lanes_enter(struct request *request, const struct weight *weight, bool ending);

enum need {
    NEED_REPORT,
    NEED_ROWS,
};

/* Has the job's report and rows take in its uploads. While only snapshots come, a large job is
 * merged once in a snapshot interval at most, and its rows, which are as large as its uploads, only
 * if they are needed. `found` has its row of find_jobs.sql. */
int lanes_merge_if_stale(struct request *request, const PGresult *found, enum need need);

/* Likewise for a job that is stale, or may be. */
int lanes_merge(struct request *request, const struct job_key *key, enum need need);

#endif
