/* How one run compares with the runs before it: a report's `history`. */
#ifndef SITEPROF_INGEST_REGRESSIONS_HISTORY_H
#define SITEPROF_INGEST_REGRESSIONS_HISTORY_H

#include "analysis/compare/point.h"

#define EARLIER_RUNS_MIN 3
#define EARLIER_RUNS_MAX 20

/* `earlier` has between those numbers of points, oldest first. NULL if memory runs out. */
json_t *history_of_run(const json_t *run, const char *series, const struct point *earlier,
                       size_t count);

/* Whether an earlier run's time is nearer to the typical one than to that of the run at hand. */
bool history_is_typical(double seconds, double typical_s, double own_s);

#endif
