/* Finds lasting changes in a series, one arriving run at a time, and measures them.
 *
 * What is found at a run depends only on the CHANGE_WINDOW runs up to it and on the change before.
 * So the runs from any one on can be gone through again, with the outcome of going through all. */
#ifndef SITEPROF_INGEST_REGRESSIONS_CHANGES_H
#define SITEPROF_INGEST_REGRESSIONS_CHANGES_H

#include "ingest/regressions/blame.h"
#include "ingest/regressions/levels.h"

#define CHANGE_WINDOW LEVELS_VALUES_MAX
#define CHANGE_AFTER_MAX 20 /* runs after a change that go into finding and measuring it */
#define CHANGE_SIDE_MIN 4

/* Places are indexes into the series' points. */
struct change {
    size_t at;        /* the first changed run */
    size_t found_at;  /* the run at whose arrival it was found */
    int direction;    /* 1 if slower, -1 if faster */
    int32_t found_by; /* a function's key, or 0 for the whole run's time */
};

/* Whether a change shows when points[latest] arrives. `previous` is NULL if there is none. */
bool change_find(const struct point *points, size_t latest, const struct change *previous,
                 struct change *found);

struct change_size {
    double before_s;
    double after_s;
    double low_pct; /* the 95% interval of after_s against before_s */
    double high_pct;
    double shift_s; /* in what it was found by */
    bool lasted;    /* false if later runs have shown it to be chance */
    bool unplaced;  /* it would be none but for waits at no known place */
    struct blame blame;
};

/* The runs that measure a change. `begin` and `end` are the changes around it, or the ends. */
struct sides change_sides(const struct point *points, size_t begin, size_t at, size_t end);

struct change_size change_measure(const struct change *change, const struct sides *sides,
                                  long long ranks);

#endif
