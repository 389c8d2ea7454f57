/* Keeps the wrappers out of the samples. One that lands in a wrapper, or in what the wrapper calls
 * for its own purposes, is moved to the function that the wrapper stands for. Otherwise a rank
 * that polls MPI_Test would seem to compute. */
#ifndef SITEPROF_SAMPLER_FULL_FRAMES_H
#define SITEPROF_SAMPLER_FULL_FRAMES_H

#include <errno.h>
#include <stdbool.h>

#include "sampler/preload/next.h"

/* Read by the thread's own signal handler. */
extern THREAD_LOCAL const void *volatile frames_standing_for;
extern THREAD_LOCAL volatile bool frames_aside;

/* Returns what the outer wrapper stands for, which the caller puts back in the same way. */
static inline const void *frames_stand_for(const void *function)
{
    const void *outer = frames_standing_for;

    frames_standing_for = function;
    return outer;
}

struct aside {
    bool before;
    int error;
};

/* These two bracket our own calls of other libraries, and keep errno as it was. */
static inline struct aside frames_step_aside(void)
{
    struct aside aside = {frames_aside, errno};

    frames_aside = true;
    return aside;
}

static inline void frames_step_back(struct aside aside)
{
    errno = aside.error;
    frames_aside = aside.before;
}

#endif
