/* Feeds a job's stored uploads to its analysis, in their order. For a job with many, a second
 * thread unpacks and measures each profile while the sections take in an earlier one. */
#ifndef SITEPROF_INGEST_MERGE_FEED_H
#define SITEPROF_INGEST_MERGE_FEED_H

#include "analysis/core/analysis.h"
#include "ingest/db/db.h"

/* `params` are those of read_uploads.sql. Returns the number of uploads. A damaged profile is
 * logged and counted in the report; one that could not be read for another cause fails it. Adds the
 * profiles' sizes to `inflated_bytes`. */
int feed_uploads(struct analysis *analysis, PGconn *db, const struct db_params *params,
                 size_t *inflated_bytes, struct error *err);

#endif
