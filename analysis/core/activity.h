/* The split of a main thread's time. Its parts add up to the self times of its functions. */
#ifndef SITEPROF_ANALYSIS_CORE_ACTIVITY_H
#define SITEPROF_ANALYSIS_CORE_ACTIVITY_H

#include <stdbool.h>

#include "common/site/rules.h"

enum activity {
    ACTIVITY_COMPUTE, /* on a CPU, outside MPI and I/O */
    ACTIVITY_MPI,
    ACTIVITY_IO,
    ACTIVITY_BLOCKED, /* outside MPI and I/O */
    ACTIVITY_COUNT
};

struct activity_type {
    const char *seconds_key; /* these two are its fields in the JSON */
    const char *share_key;
    const char *heading;
    const char *legend;
    char mark; /* in a bar of text */
};

extern const struct activity_type activity_types[ACTIVITY_COUNT];

/* Of time in a function of that group. */
static inline enum activity activity_of(enum group group, bool blocked)
{
    /* A table, as a branch on the group is mostly guessed wrong. */
    static const enum activity on_cpu[GROUP_COUNT] = {
        [GROUP_MPI] = ACTIVITY_MPI, [GROUP_IO] = ACTIVITY_IO};

    return blocked && on_cpu[group] == ACTIVITY_COMPUTE ? ACTIVITY_BLOCKED : on_cpu[group];
}

double activities_sum(const double seconds[ACTIVITY_COUNT]);

/* POP's useful time: all but MPI. */
double activities_useful(const double seconds[ACTIVITY_COUNT]);

#endif
