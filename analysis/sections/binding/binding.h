/* The CPUs that a run's ranks may use, and whether too many threads share some. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_BINDING_BINDING_H
#define SITEPROF_ANALYSIS_SECTIONS_BINDING_BINDING_H

#include "analysis/core/job.h"

/* The CPUs that had the most runnable threads for their number. */
struct crowding {
    double waiting_share; /* 0 if none had too many */
    const char *node;
    const char *cpus;
    uint32_t cpu_count;
    uint32_t allocated_cpus;
    uint32_t ranks;
    uint32_t threads;
};

static inline const struct crowding *crowding_of(const struct run *run)
{
    return run->sections[SECTION_BINDING];
}

extern const struct section_text binding_text;

#endif
