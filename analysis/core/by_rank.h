/* Each rank's time in a function. A run keeps those by process, and a large one has no room for a
 * second copy, so they are turned around for a few functions at a time. */
#ifndef SITEPROF_ANALYSIS_CORE_BY_RANK_H
#define SITEPROF_ANALYSIS_CORE_BY_RANK_H

#include "analysis/core/job.h"

/* Set the first two, and read the functions in rising order. */
struct by_rank {
    const struct run *run;
    size_t wanted; /* none from this index on will be read */

    /* Of the function that was read last, in the order of the run's rank_rows. Both are NULL
     * beyond the run's functions_by_rank, and the second where it would equal the first. */
    const float *self_s;
    const float *total_s;

    size_t first; /* the functions that the cells hold */
    size_t count;
    float *cells; /* their self times, and then their total times */
};

/* `function` is an index in the run's functions. Fails only for lack of memory. */
int by_rank_read(struct by_rank *times, size_t function);

void by_rank_release(struct by_rank *times);

#endif
