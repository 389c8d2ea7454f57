/* What the programs in this folder share: work of a known length, and a choice of behaviours. */
#ifndef SITEPROF_TESTS_E2E_REPORT_WORK_H
#define SITEPROF_TESTS_E2E_REPORT_WORK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAMED __attribute__((noinline))

static inline double clock_seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double cpu_seconds(void)
{
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

/* Takes the same CPU time however busy the machine is. See spin.h on the two clocks. */
static inline __attribute__((always_inline)) void burn(double seconds)
{
    double until = cpu_seconds() + seconds;
    volatile double sum = 0;

    while (seconds > 0) {
        double soonest = clock_seconds(CLOCK_MONOTONIC) + seconds;

        do {
            for (int i = 0; i < 100000; i++)
                sum = sum + i;
        } while (clock_seconds(CLOCK_MONOTONIC) < soonest);
        seconds = until - cpu_seconds();
    }
}

struct behaviour {
    const char *name;
    void (*act)(double amount);
};

/* Runs each NAME AMOUNT pair among the arguments. */
static inline int behave(const struct behaviour *behaviours, int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        const struct behaviour *behaviour = behaviours;

        while (behaviour->name && strcmp(behaviour->name, argv[i]) != 0)
            behaviour++;
        if (!behaviour->name) {
            fprintf(stderr, "no behaviour is called %s\n", argv[i]);
            return EXIT_FAILURE;
        }
        behaviour->act(strtod(argv[i + 1], NULL));
    }
    return EXIT_SUCCESS;
}

#endif
