/* Which function a change in a run's time is due to. */
#ifndef SITEPROF_INGEST_REGRESSIONS_BLAME_H
#define SITEPROF_INGEST_REGRESSIONS_BLAME_H

#include "analysis/compare/point.h"

/* Points in order of time, of which those from `split` on came after a change. Neither side is
 * empty, and there are at most LEVELS_VALUES_MAX in all. */
struct sides {
    const struct point *points;
    size_t count;
    size_t split;
};

struct blame {
    int32_t key; /* 0 if no function stands out */
    double before_s;
    double after_s;
    double net_s; /* the change in the given direction, less the time that only moved into it */
};

/* `direction` is 1 for a run that got slower, and -1 for a faster one. */
struct blame blame_function(const struct sides *sides, int direction, int32_t key);

/* `change_s` is the change in the whole run's time. */
struct blame blame_worst(const struct sides *sides, double change_s, long long ranks);

#endif
