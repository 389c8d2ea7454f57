/* Shares a thread's measured blocked time among the calls in which it was seen blocked.
 *
 * A sighting stands for half the gap before it and half the gap after. About once a second the
 * time measured since is shared out by those weights. One long wait so gets its exact length, and
 * short waits that alternate get their fair parts, however the looks fall between them. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_BLOCKED_SAMPLES_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_BLOCKED_SAMPLES_H

#include "sampler/collector/core/state.h"

#define SIGHTED_CALLS_MAX 16

/* Start from {0}. */
struct sightings {
    int64_t settled_ns; /* of the thread's blocked time: charged to calls, or given up */
    uint64_t window_ns;
    unsigned count;
    uint32_t calls[SIGHTED_CALLS_MAX];
    uint64_t weights_ns[SIGHTED_CALLS_MAX];
};

/* For two looks in a row; a call is 0 where the thread was not blocked. */
void sightings_add(struct sightings *sightings, uint32_t call_before, uint32_t call,
                   uint64_t gap_ns);

bool sightings_are_due(const struct sightings *sightings);

/* `blocked_ns` is the thread's whole blocked time so far. */
void sightings_settle(struct sightings *sightings, struct state *state, uint32_t thread,
                      int64_t blocked_ns);

#endif
