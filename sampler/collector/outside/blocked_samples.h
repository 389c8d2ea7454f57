/* Shares a thread's measured blocked time among the calls in which it was seen blocked.
 *
 * A blocked sample stands for half the gap before it and half the gap after. About once a second
 * the time measured since is shared out by those weights. One long wait so gets its exact length,
 * and short waits that alternate get their fair parts, however the looks fall between them. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_BLOCKED_SAMPLES_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_BLOCKED_SAMPLES_H

#include "sampler/collector/core/state.h"

#define BLOCKED_CALLS_MAX 16

/* Start from {0}. */
struct blocked_samples {
    int64_t settled_ns; /* of the thread's blocked time: charged to calls, or given up */
    uint64_t window_ns;
    unsigned count;
    uint32_t calls[BLOCKED_CALLS_MAX];
    uint64_t weights_ns[BLOCKED_CALLS_MAX];
};

/* For two looks in a row; a call is 0 where the thread was not blocked. */
void blocked_samples_add(struct blocked_samples *samples, uint32_t call_before, uint32_t call,
                         uint64_t gap_ns);

bool blocked_samples_are_due(const struct blocked_samples *samples);

/* `blocked_ns` is the thread's whole blocked time so far. */
void blocked_samples_settle(struct blocked_samples *samples, struct state *state, uint32_t thread,
                            int64_t blocked_ns);

#endif
