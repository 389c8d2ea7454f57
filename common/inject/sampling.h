/* Whether the sampler enters a step's programs, or they are sampled from outside alone. */
#ifndef SITEPROF_COMMON_INJECT_SAMPLING_H
#define SITEPROF_COMMON_INJECT_SAMPLING_H

#include "common/inject/mode.h"

/* Whether the sampler is built for this machine at all. */
#ifdef __x86_64__
#define SAMPLING_HAS_PRELOAD true
#else
#define SAMPLING_HAS_PRELOAD false
#endif

/* The values of the config's `sampling`. */
enum sampling_way {
    SAMPLING_AUTO,
    SAMPLING_OUTSIDE,
    SAMPLING_PRELOAD,
};

/* Before Linux 5.10 a CPU timer's signal comes from the tick, and can cut a wait short. */
bool sampling_timers_may_interrupt(void);

bool sampling_is_outside_alone(enum sampling_way site, struct mode mode);

#endif
