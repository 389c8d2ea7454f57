/* The sums that outlive the jobs: the daily totals, and those that answer the questions.
 *
 * All are sums of the jobs' facts (sql/functions/3_rollups). A merge, or Slurm's naming of an
 * account, only sets the job's rollup_due. A batch then takes its old facts out of the sums and
 * adds new ones, in one transaction; until then the old ones stand. */
#ifndef SITEPROF_INGEST_MERGE_ROLLUPS_H
#define SITEPROF_INGEST_MERGE_ROLLUPS_H

#include "ingest/db/db.h"

/* What one turn leaves to the next. Start from {0}. */
struct rollups {
    int pause_ms;
    int jobs_alone;       /* so many of a batch that failed are still to be tried one by one */
    int64_t gather_until; /* a deadline, until which merges that are behind come first */
};

/* Brings a batch of jobs up to date, if one is due. */
int rollups_take_turn(struct rollups *rollups, PGconn *db, struct error *err);

/* Whether the rollups rather than the merges now decide when the last job is counted. It is so too
 * if no merge is due, or if the database cannot tell. */
bool rollups_lag(PGconn *db);

#endif
