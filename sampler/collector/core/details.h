/* Measures what a report tells beside the time in functions: the latest stack, source lines, the
 * timeline, memory, I/O, binding, energy and hardware counters. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_DETAILS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_DETAILS_H

#include "sampler/collector/symbols/symbolizer.h"

struct collector;
struct watch;

/* Part of a watch. Start from {0}. */
struct details {
    bool met;
    uint64_t polled_ns;
    uint64_t rss_kib;
    uint64_t images_seen; /* the remote's generation */
    uint64_t code_kib;    /* of its libraries, when they were last listed for us */
    uint64_t code_age_ns;
    uint32_t most_threads;
    uint32_t bindings_seen;
    char *memory_cgroup; /* the folder of the one whose limit binds, or NULL */
    struct counters *counters;

    uint32_t blocked_call; /* where the main thread was last seen blocked */
    uint64_t seen_blocked_ns;
    uint64_t samples; /* of the main thread */
    uint64_t sampled_ns;
    int64_t blocked_ns; /* of the main thread, as far as the timeline has it */
};

/* For each sample that is charged to `call`, whose innermost frame is at `address`. */
void details_add_sample(struct collector *collector, struct watch *watch, uint32_t thread,
                        uint32_t call, uint64_t address, uint64_t cpu_ns);

/* After each reading of a sampled process's threads, and after each round. */
void details_update(struct collector *collector, struct watch *watch);
void details_end_round(struct collector *collector);

void details_release(struct details *details);

#endif
