/* Seeded simulated series, and how the detector fares on them. */
#ifndef SITEPROF_TESTS_SUPPORT_HISTORIES_H
#define SITEPROF_TESTS_SUPPORT_HISTORIES_H

#include "ingest/regressions/changes.h"

#define HISTORY_RUNS 100
#define HISTORY_FUNCTIONS 5

/* The detector's bars were set by looking at the first alone. */
#define TUNING_SEEDS 0
#define REPORTING_SEEDS 1000000

struct history {
    struct point points[HISTORY_RUNS];
    size_t count;
    size_t shift_at;
    int32_t slowed; /* the key, before any rename, of the function that the shift is in */
};

/* Runs of 100 s with `noise` as their deviation, which is Student's t with 4 degrees of freedom.
 * One run in fifty is a lone outlier, up to three times as long; a tenth are missing, some in long
 * gaps; and somewhere a function is renamed, and another inlined. With a `shift`, the series ends
 * five runs after one function has grown by that share of the run, which follows 10 to 60 others.
 */
void history_simulate(struct history *history, unsigned seed, double noise, double shift);

/* Goes through the runs as they arrive. Returns how many changes it put into `found`. */
size_t history_replay(const struct point *points, size_t count, struct change found[HISTORY_RUNS]);

/* Each is a share of the series. */
struct rates {
    double flagged; /* with any regression, at any time */
    double found;   /* within two runs of the shift */
    double blamed;  /* of those found: with the right function */
    double covered; /* of those found: with an interval that holds the true shift */
};

struct rates history_rates(unsigned first_seed, unsigned series, double noise, double shift);

#endif
