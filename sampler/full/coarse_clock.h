/* The kernel's coarse clock, which moves only at its tick, read in a few instructions.
 *
 * The vDSO gives the time. But the page from which it reads can be read by us too, and while that
 * still shows the last answer there is no need to ask again. */
#ifndef SITEPROF_SAMPLER_FULL_COARSE_CLOCK_H
#define SITEPROF_SAMPLER_FULL_COARSE_CLOCK_H

#include "common/base/clock.h"

struct coarse_clock {
    int (*read)(clockid_t clock, struct timespec *now); /* NULL if there is no cheap way */
    const volatile uint64_t *shown; /* the kernel's seconds and nanoseconds, or two zeros */
    uint64_t last_ns;
};

/* It calls the loader. */
void coarse_clock_init(struct coarse_clock *clock);

uint64_t coarse_clock_ask(struct coarse_clock *clock);

static inline uint64_t coarse_clock_ns(struct coarse_clock *clock)
{
    if (__builtin_expect(clock->shown[0] * NS_PER_S + clock->shown[1] == clock->last_ns, 1))
        return clock->last_ns;
    return coarse_clock_ask(clock);
}

#endif
