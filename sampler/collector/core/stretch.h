/* Time in which a thread had a core and still got none of it: to interrupts, where the kernel
 * counts those apart as RHEL's does, or to a hypervisor. The kernel has it neither as the thread's
 * CPU time nor as its wait, so it would pass for blocking. It is told from that in a stretch of
 * looks between which the thread never left its core. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_STRETCH_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_STRETCH_H

#include <stdint.h>

struct stretch_look {
    uint64_t now_ns;
    uint64_t turns; /* on a core, as the kernel counts them */
    uint64_t cpu_ns;
    int64_t blocked_ns; /* the thread's life, less its CPU time and its wait for a core */
};

struct running_stretch {
    uint64_t start_ns;
    int64_t settled_ns; /* blocked_ns, as far as it has been dealt with */
    struct stretch_look last;
};

/* Returns how much more of blocked_ns is now known to be no blocking. That can be below 0, by up
 * to a tick, since the kernel's count of a running thread is stale. */
int64_t stretch_note(struct running_stretch *stretch, struct stretch_look look);

#endif
