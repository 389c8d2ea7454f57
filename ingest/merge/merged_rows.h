/* Writes analysed jobs: their reports, and the rows behind the SQL views, which are rounded alike.
 */
#ifndef SITEPROF_INGEST_MERGE_MERGED_ROWS_H
#define SITEPROF_INGEST_MERGE_MERGED_ROWS_H

#include "analysis/core/job.h"
#include "ingest/db/store.h"

struct merged_job {
    struct job_key key;
    const struct job *job;
    struct buffer report; /* packed */
    char *notes;          /* see report_notes.h */
};

/* The jobs must have no rows yet. */
int merged_rows_write(PGconn *db, const struct merged_job *jobs, size_t count, struct error *err);

#endif
