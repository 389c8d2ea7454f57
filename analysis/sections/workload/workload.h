/* What a run worked on and with, so that it can be compared with others. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_WORKLOAD_WORKLOAD_H
#define SITEPROF_ANALYSIS_SECTIONS_WORKLOAD_WORKLOAD_H

#include "analysis/core/job.h"

/* A workload's name is its fingerprint, unless it begins with one of these. */
#define WORKLOAD_BY_TAG "tag:"
#define WORKLOAD_BY_FOLDER "folder:" /* no input was named: it is one user's, in one folder */

/* A run, or one launch of a loop. */
struct work {
    const char *name;
    const char *fingerprint; /* of its arguments and inputs; "" if not known */
    uint64_t start_us;
    uint64_t end_us;
    double net_elapsed_s; /* less the wait for a core */
};

struct workload {
    struct work whole;
    struct work *launches; /* only of a loop that ran one at a time */
    size_t launch_count;
    const char *modules; /* that were loaded, with colons between them */
    const char *cpu_model;
    const char *kernel;
};

static inline const struct workload *workload_of(const struct run *run)
{
    return run->sections[SECTION_WORKLOAD];
}

#endif
