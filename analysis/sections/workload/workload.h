/* What a run worked on and with, so that it can be compared with others. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_WORKLOAD_WORKLOAD_H
#define SITEPROF_ANALYSIS_SECTIONS_WORKLOAD_WORKLOAD_H

#include "analysis/core/job.h"

struct workload {
    const char *name;        /* "tag:" and the user's tag, else the fingerprint */
    const char *fingerprint; /* of its arguments and inputs; "" if not known */
    const char *modules;     /* that were loaded, with colons between them */
    const char *cpu_model;
    const char *kernel;
    double net_elapsed_s; /* less the wait for a core */
};

static inline const struct workload *workload_of(const struct run *run)
{
    return run->sections[SECTION_WORKLOAD];
}

#endif
