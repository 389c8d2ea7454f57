/* Gives a slot to each thread that no sampler has given one: those of a process that is sampled
 * from outside, and those that were started behind the sampler's wrappers. Such a slot is ours to
 * write, and its ring stays empty. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_UNSLOTTED_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_UNSLOTTED_H

#include "sampler/collector/core/watch.h"

/* For a living process with a row. New slots are claimed in the segment, but not yet mapped. */
void unslotted_find(const struct collector *collector, struct watch *watch);

/* The CPU time of the process's threads that have ended, also before an exec. */
uint64_t unslotted_ended_threads_ns(const struct watch *watch);

void unslotted_occupy(struct slot *slot, pid_t tid, uint64_t start_ns, uint64_t cpu_ns_before);

#endif
