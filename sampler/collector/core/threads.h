/* Accounts for each thread's life: on a CPU, waiting for a core, or blocked, and blocked where.
 *
 * The kernel counts the first two, so the rest is known exactly. Looks from outside only decide
 * which calls it is charged to; time that no look explains stays at no known place. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_THREADS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_THREADS_H

#include "sampler/collector/core/watch.h"

/* Drains the rings, looks at the threads that are due, and brings their rows up to date. */
void threads_update(struct collector *collector, struct watch *watch);

/* For a brief process that has ended: adds its threads and their samples to those of its sum. If
 * that is done again before another is added, nothing counts twice. */
void threads_add_to_sum(struct collector *collector, struct watch *watch);

/* Only looks at the main thread, if it is due. */
void threads_glance(struct collector *collector, struct watch *watch);

void threads_release(struct watch *watch);

#endif
