/* The time before a program's first sample: the fork, the exec, the loader and the constructors
 * that run before the sampler's. Linux counts CPU time across an exec, so it is what the process
 * had used by then, less what its earlier programs are known to have used. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_STARTUP_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_STARTUP_H

#include "sampler/collector/core/watch.h"

/* Once for each watch, after the watch of the program before it has been updated. It moves the
 * start and the earlier CPU time in the watch's info back. */
void startup_find(const struct collector *collector, struct watch *watch);

/* That time, from info that has been moved back and from the sampler's own. */
uint64_t startup_since(const struct process_info *moved, const struct process_info *told);

/* Charges that time to a mark in the main thread's row, once. */
void startup_charge(const struct collector *collector, const struct watch *watch);

#endif
