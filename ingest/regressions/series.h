/* Goes through the series whose points have changed, and keeps store.changes true to them.
 *
 * The outcome depends only on the points that are there, and not on the order in which they came or
 * went. A change that is found again, even a few runs off, keeps its id and its acknowledgement. */
#ifndef SITEPROF_INGEST_REGRESSIONS_SERIES_H
#define SITEPROF_INGEST_REGRESSIONS_SERIES_H

#include "ingest/db/db.h"

/* Returns how many series it took: 0 also while another daemon is at it. */
int series_examine_due(PGconn *db, struct error *err);

#endif
