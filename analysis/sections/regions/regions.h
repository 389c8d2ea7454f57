/* The regions that a program named through siteprof.h. docs/regions.md defines the figures. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_REGIONS_REGIONS_H
#define SITEPROF_ANALYSIS_SECTIONS_REGIONS_REGIONS_H

#include "analysis/core/job.h"

/* The spreads are of the main threads' elapsed time. */
struct named_region_row {
    const char *name;
    struct spread calls;
    struct spread total_s;
    struct spread self_s;
    struct imbalance imbalance; /* of total_s; it is timed, so there is no noise */
    double other_threads_calls; /* these two are sums */
    double other_threads_s;
};

struct named_regions {
    struct named_region_row *rows; /* by mean total time, largest first */
    size_t count;
    double calls_dropped;
    double calls_unmatched;
};

static inline const struct named_regions *named_regions_of(const struct run *run)
{
    return run->sections[SECTION_REGIONS];
}

extern const struct section_text regions_text;

#endif
