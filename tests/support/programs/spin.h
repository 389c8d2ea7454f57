/* Functions that use a known amount of CPU time, however busy the machine is. */
#ifndef SITEPROF_TESTS_SUPPORT_PROGRAMS_SPIN_H
#define SITEPROF_TESTS_SUPPORT_PROGRAMS_SPIN_H

#include <time.h>

/* Keeps a function apart, with a frame of its own. */
#ifdef __clang__
#define APART __attribute__((noinline, disable_tail_calls))
#else
#define APART __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The time is the calling function's own. The CPU clock is read seldom: each reading lets the
 * scheduler take a shared core away between two ticks, and samples then go missing. */
__attribute__((always_inline)) static inline void spin(double seconds)
{
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    volatile double sum = 0;

    while (seconds > 0) {
        double soonest = seconds_on(CLOCK_MONOTONIC) + seconds;

        do {
            for (int i = 0; i < 200000; i++)
                sum = sum + i;
        } while (seconds_on(CLOCK_MONOTONIC) < soonest);
        seconds = end - seconds_on(CLOCK_THREAD_CPUTIME_ID);
    }
}

#endif
