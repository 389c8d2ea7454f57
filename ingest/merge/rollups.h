/* The sums that outlive the jobs: the daily totals, and those that answer the questions.
 *
 * All are sums of the jobs' facts (sql/functions/3_rollups). A merge, or Slurm's naming of an
 * account, only sets the job's rollup_due. A batch then takes its old facts out of the sums and
 * adds new ones, in one transaction; until then the old ones stand. */
#ifndef SITEPROF_INGEST_MERGE_ROLLUPS_H
#define SITEPROF_INGEST_MERGE_ROLLUPS_H

#include "ingest/db/db.h"

#define ROLLUP_BATCH_JOBS 1000

/* Returns how many jobs it brought up to date. */
int rollups_add_due(PGconn *db, struct error *err);

#endif
