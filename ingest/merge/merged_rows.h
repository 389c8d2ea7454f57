/* Writes an analysed job into the tables behind the SQL views, rounded as in its report. */
#ifndef SITEPROF_INGEST_MERGE_MERGED_ROWS_H
#define SITEPROF_INGEST_MERGE_MERGED_ROWS_H

#include "analysis/core/job.h"
#include "ingest/db/store.h"

/* Call it in a transaction that holds the job's merge lock. */
int merged_rows_write(PGconn *db, const struct job_key *key, const struct job *job,
                      struct error *err);

#endif
