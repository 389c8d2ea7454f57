/* Times a thread's MPI calls.
 *
 * Reading the processor's clock twice would be most of what a wrapper costs. So while a thread
 * makes calls in a rush, most are timed by the kernel's coarse clock, which is cheap and moves only
 * at its tick. The sum of such times is right on average, and a long call's to within a tick. */
#ifndef SITEPROF_SAMPLER_FULL_STOPWATCH_H
#define SITEPROF_SAMPLER_FULL_STOPWATCH_H

#include "sampler/arch/machine.h"
#include "sampler/full/coarse_clock.h"

/* A rush is this many calls at 100,000 a second or more. */
#define RUSH_CALLS 2048
#define RUSH_NS (20 * NS_PER_MS)

/* In a rush, one call in this many is still timed exactly. A prime keeps out of step with loops. */
#define EXACT_EVERY 61

/* Of the rough calls that never wait, only one in this many is timed, and stands for them all. */
#define THINNING 6

struct stopwatch {
    struct coarse_clock clock;
    unsigned rough_left; /* calls until the next exact one */
    unsigned calls;      /* since counting_ns */
    uint64_t counting_ns;
    uint64_t rush_ends_ns;
};

/* `value` is ticks, or nanoseconds if it is rough. */
struct timing {
    bool rough;
    unsigned weight; /* the calls that a rough one stands for */
    uint64_t value;
};

/* Decides how the calls after an exact one are timed. */
void stopwatch_plan(struct stopwatch *stopwatch);

static inline struct timing stopwatch_start(struct stopwatch *stopwatch, bool never_waits)
{
    if (__builtin_expect(stopwatch->rough_left == 0, 0)) {
        stopwatch_plan(stopwatch);
        return (struct timing){false, 1, machine_ticks()};
    }
    stopwatch->rough_left--;
    if (never_waits && __builtin_expect(stopwatch->rough_left % THINNING != 0, 1))
        return (struct timing){true, 0, 0};
    return (struct timing){true, never_waits ? THINNING : 1, coarse_clock_ns(&stopwatch->clock)};
}

static inline struct timing stopwatch_stop(struct stopwatch *stopwatch, struct timing start)
{
    if (!start.rough)
        start.value = machine_ticks_since(start.value);
    else if (start.weight > 0)
        start.value = (coarse_clock_ns(&stopwatch->clock) - start.value) * start.weight;
    return start;
}

#endif
