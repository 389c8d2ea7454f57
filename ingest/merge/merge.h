/* Turns a stored job's uploads into its report and its rows.
 *
 * Any thread of any daemon may merge: a lock in the database lets one at a time at a job. A merge
 * notes the job's count of changes before it reads the uploads, so an upload that arrives meanwhile
 * leaves the job stale and is never missed. */
#ifndef SITEPROF_INGEST_MERGE_MERGE_H
#define SITEPROF_INGEST_MERGE_MERGE_H

#include <jansson.h>

#include "common/site/rules.h"
#include "ingest/db/store.h"

struct merge_order {
    int64_t stored_id;
    int64_t changes;   /* it is done if an earlier merge has taken in so many */
    unsigned fresh_s;  /* unless 0, also if what it would write lacks only younger uploads */
    bool report_alone; /* the rows stay as they are, and the job stale */
};

/* `state` is of read_merge_states.sql. This order is for all that the row's job has now. */
struct merge_order merge_order_of(const PGresult *state, int row);
bool merge_is_needed(const PGresult *state, const struct merge_order *order);

/* Does nothing if it is not needed once it has the job's lock. */
int merge_job(PGconn *db, const struct rules *rules, const struct merge_order *order,
              struct error *err);

/* Merges the job that has waited longest, or with `only_endings` the one of those in which a step
 * has ended; and with a small one, other small ones. Returns how many, or 0 if none is due. */
int merge_next_due(PGconn *db, const struct rules *rules, bool only_endings, struct error *err);

/* Whether a job waits for a worker to merge it. False if that cannot be told. */
bool merge_any_is_due(PGconn *db);

/* `*report` is NULL if the stored one is missing or damaged. */
int merge_read_report(PGconn *db, const struct job_key *key, json_t **report, struct error *err);

/* Makes a report of one step and stores nothing. `*report` is NULL if the step has no upload. */
int merge_step(PGconn *db, const struct rules *rules, const struct job_key *key, uint32_t step_id,
               json_t **report, struct error *err);

#endif
