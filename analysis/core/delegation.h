/* Whose time a rank's is. As a rule it is the main thread's. But where that thread only waits for
 * others, as in a thread pool or in any Java program, its wait is replaced by what they did.
 *
 * As much of the wait is replaced as the timeline saw workers run, and at least as much as the
 * busiest one must have covered, even if it worked whenever the main thread did too. The rank's
 * time still adds up to the main thread's life. */
#ifndef SITEPROF_ANALYSIS_CORE_DELEGATION_H
#define SITEPROF_ANALYSIS_CORE_DELEGATION_H

#include "analysis/core/charge.h"
#include "common/format/metrics.h"

/* All zero where nothing is replaced. */
struct delegation {
    float replaced_share; /* of the main thread's blocked time outside MPI and I/O */
    float worker_weight;  /* by which the workers' time counts */
    float seconds;        /* of the rank's time that is the workers' */
    float core_wait_s;    /* what else of the wait was their wait for a core */
};

/* A process, and the names in its profile. */
struct threads_view {
    const ProfileProcess *process;
    const struct charged_call *calls;
    const struct known_function *functions;
};

struct delegation delegation_of(const struct threads_view *view);

/* Whether anything of that thread counts as the rank's time. */
bool delegation_counts_thread(const struct delegation *delegation, const ProfileProcess *process,
                              size_t thread);

void delegation_scale(const struct delegation *delegation, const struct threads_view *view,
                      size_t thread, struct sample *sample);

/* What counts of a sample of such a thread. Call 0 is time at no known place. */
static inline struct sample delegation_weigh(const struct delegation *delegation,
                                             const struct threads_view *view, size_t thread,
                                             struct sample sample)
{
    if (thread > 0 || delegation->replaced_share > 0)
        delegation_scale(delegation, view, thread, &sample);
    return sample;
}

/* Whether a thread that is blocked in that call may be waiting for other threads. */
bool delegation_may_replace(const struct threads_view *view, uint32_t call);

#endif
