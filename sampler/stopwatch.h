/* The part of a segment (segment.h) that holds what a program said through siteprof.h. */
#ifndef SITEPROF_SAMPLER_STOPWATCH_H
#define SITEPROF_SAMPLER_STOPWATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/limits.h"

/* Adds up the spans of any number of threads, finished or not, in one word: the sum of their ends
 * less the sum of their starts, above the count of those that still run. Each change is one atomic
 * step, so it reads right whenever the process dies. */
typedef _Atomic uint64_t stopwatch;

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

/* In the header. */
struct annotations {
    stopwatch stopped;
    _Atomic uint64_t calls_dropped;
    _Atomic uint64_t calls_unmatched;
    _Atomic uint32_t has_regions; /* the table's pages are real */
};

/* The clock of the named regions, which stands still while sampling is stopped. */
static inline uint64_t annotations_clock_us(const struct annotations *annotations, uint64_t now_us)
{
    return now_us - stopwatch_us(annotations->stopped, now_us);
}

static inline bool annotations_stopped(const struct annotations *annotations)
{
    return stopwatch_running(annotations->stopped) != 0;
}

/* A place in a hash table. Any thread claims it by setting `key`, and then publishes the name. */
struct named_region {
    _Atomic uint64_t key;
    _Atomic uint32_t name_length;
    uint32_t scratch; /* written to make the page real */
    char name[LIMIT_REGION_NAME_BYTES];

    _Atomic uint64_t calls; /* these three are the main thread's */
    stopwatch total;
    stopwatch self;
    _Atomic uint64_t other_threads_calls;
    stopwatch other_threads;
} __attribute__((aligned(128)));

#endif
