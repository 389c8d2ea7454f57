/* Hardware counters, by PAPI's names. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_COUNTERS_COUNTERS_H
#define SITEPROF_ANALYSIS_SECTIONS_COUNTERS_COUNTERS_H

#include "analysis/core/job.h"

struct event_counts {
    size_t count;
    const char *names[LIMIT_COUNTERS];
    double values[LIMIT_COUNTERS];
    double seconds; /* for which they counted */
};

struct counters {
    struct event_counts counts; /* summed over ranks_counted */
    uint32_t ranks_counted;
    NoCounters no_counters;
};

static inline const struct counters *counters_of(const struct run *run)
{
    return run->sections[SECTION_COUNTERS];
}

extern const struct section_text counters_text;

#endif
