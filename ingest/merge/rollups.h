/* The daily totals by program and by function, which outlive the jobs.
 *
 * A job is either wholly in them or not at all, as its rolled_up says. Merged jobs are added in
 * batches; a job that is merged again is first taken out, in the merge's transaction.
 *
 * The same batches renew the jobs' facts, from which the questions are answered: see
 * sql/migrations/0002_questions. A job's old facts stand until then. */
#ifndef SITEPROF_INGEST_MERGE_ROLLUPS_H
#define SITEPROF_INGEST_MERGE_ROLLUPS_H

#include "ingest/db/db.h"

#define ROLLUP_BATCH_JOBS 200

/* Returns how many jobs it brought up to date. */
int rollups_add_due(PGconn *db, struct error *err);

/* Call it in a transaction that goes on to clear the job's rolled_up. */
int rollups_withdraw(PGconn *db, int64_t stored_id, struct error *err);

#endif
