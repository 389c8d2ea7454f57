/* The time for which a program stopped sampling, through siteprof.h. It is outside a run's time_s.
 */
#ifndef SITEPROF_ANALYSIS_SECTIONS_STOPS_STOPS_H
#define SITEPROF_ANALYSIS_SECTIONS_STOPS_STOPS_H

#include "analysis/core/job.h"

struct stops {
    struct spread stopped_s;
    double stopped_cpu_s; /* the part of the run's cpu_s that it used meanwhile */
};

static inline const struct stops *stops_of(const struct run *run)
{
    return run->sections[SECTION_STOPS];
}

/* The parts of cpu_s and of elapsed_s that the samples cover. */
static inline double run_sampled_cpu_s(const struct run *run)
{
    return run->cpu_s - stops_of(run)->stopped_cpu_s;
}

static inline double run_sampled_elapsed_s(const struct run *run)
{
    return run->elapsed_s - stops_of(run)->stopped_s.min;
}

extern const struct section_text stops_text;

#endif
