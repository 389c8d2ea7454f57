/* Where a process's main thread was last seen, and where a thread of it crashed. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_STACKS_STACKS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_STACKS_STACKS_H

#include "sampler/collector/core/probe.h"

struct stacks_record {
    uint32_t latest_call;
    bool latest_blocked;
    uint32_t crash_signal;
    uint32_t crash_call;
};

/* Of the main thread. */
struct stacks_memory {
    uint32_t blocked_call; /* where it was last seen blocked */
    uint64_t seen_blocked_ns;
    uint64_t samples;
    uint64_t sampled_ns;
};

extern const struct probe stacks_probe;

#endif
