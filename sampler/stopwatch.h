/* A sum of time spans in shared memory, for stops and named regions. */
#ifndef SITEPROF_SAMPLER_STOPWATCH_H
#define SITEPROF_SAMPLER_STOPWATCH_H

#include <stdatomic.h>
#include <stdint.h>

#include "common/base/limits.h"

/* Adds up the spans of any number of threads, finished or not, in one word: the sum of their ends
 * less the sum of their starts, above the count of those that still run. Each change is one atomic
 * step, so it reads right whenever the process dies. */
typedef _Atomic uint64_t shared_stopwatch;

#define STOPWATCH_COUNT_BITS 13
_Static_assert(LIMIT_THREADS < 1 << STOPWATCH_COUNT_BITS, "every thread may run a stopwatch");

/* What a span's start adds to the word; its end takes as much away. */
static inline uint64_t stopwatch_step(uint64_t now_us)
{
    return 1 - (now_us << STOPWATCH_COUNT_BITS);
}

static inline uint64_t stopwatch_running(uint64_t word)
{
    return word & ((1U << STOPWATCH_COUNT_BITS) - 1);
}

static inline uint64_t stopwatch_us(uint64_t word, uint64_t now_us)
{
    int64_t settled = (int64_t)(word - stopwatch_running(word) * stopwatch_step(now_us));

    return settled > 0 ? (uint64_t)settled >> STOPWATCH_COUNT_BITS : 0;
}

#endif
