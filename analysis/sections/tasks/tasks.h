/* The tasks of a farm or a loop, or the workers of a pool: how long they took, which ones held the
 * run up, and what its end left idle. A task is one launch, and may have several ranks. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TASKS_TASKS_H
#define SITEPROF_ANALYSIS_SECTIONS_TASKS_TASKS_H

#include "analysis/core/job.h"

#define STRAGGLERS_MAX 5

struct task {
    const char *command;
    const char *node;
    double elapsed_s; /* the mean, if it stands for many */
    double count;
};

struct tasks {
    double count; /* 0 for the ranks of one launch */
    double failed;
    uint32_t at_once;
    double cores; /* that those kept busy */
    double shortest_s;
    double median_s;
    double mean_s;
    double longest_s;
    struct task stragglers[STRAGGLERS_MAX]; /* longest first */
    size_t straggler_count;                 /* may be more than are listed */
    double tail_s;                          /* from the last task's start to the run's end */
    double tail_idle_core_s;                /* of the cores that the run had been using */
};

static inline const struct tasks *tasks_of(const struct run *run)
{
    return run->sections[SECTION_TASKS];
}

extern const struct section_text tasks_text;

#endif
