/* Preloaded behind a profiler, this times its signal handler: siteprof's and gperftools' alike.
 * At exit it adds "SAMPLES MEAN_US MEDIAN_US" to the file named by $HANDLER_TIMES. */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/clock.h"

#define EXPORT __attribute__((visibility("default")))
#define SAMPLES_MAX 100000

/* A handler that took longer was put off its core. */
#define DURATION_NS_MAX 1000000

static void (*timed_handler)(int, siginfo_t *, void *);
static uint32_t durations_ns[SAMPLES_MAX];
static _Atomic size_t count;

static void time_handler(int number, siginfo_t *info, void *context)
{
    uint64_t start_ns;
    uint64_t duration_ns;

    clock_ns(CLOCK_MONOTONIC); /* so that the clock's own cache misses are not counted */
    start_ns = clock_ns(CLOCK_MONOTONIC);
    timed_handler(number, info, context);
    duration_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    if (duration_ns < DURATION_NS_MAX && count < SAMPLES_MAX)
        durations_ns[count++] = (uint32_t)duration_ns;
}

static int install(const char *name, int timed_signal, int number, const struct sigaction *action,
                   struct sigaction *old)
{
    int (*next)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, name);
    struct sigaction wrapped;

    if (number != timed_signal || !action || !(action->sa_flags & SA_SIGINFO))
        return next(number, action, old);
    wrapped = *action;
    wrapped.sa_sigaction = time_handler;
    timed_handler = action->sa_sigaction;
    return next(number, &wrapped, old);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return install("sigaction", SIGPROF, number, action, old);
}

int __sigaction(int number, const struct sigaction *action, struct sigaction *old);
EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return install("__sigaction", SIGURG, number, action, old);
}

static int compare_durations(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

__attribute__((destructor)) static void write_times(void)
{
    const char *path = getenv("HANDLER_TIMES");
    size_t samples = count;
    size_t middle = samples / 2;
    double sum_ns = 0;
    FILE *out;

    if (samples == 0 || !path || !(out = fopen(path, "a")))
        return;
    qsort(durations_ns, samples, sizeof *durations_ns, compare_durations);
    for (size_t i = 0; i < samples; i++)
        sum_ns += durations_ns[i];
    fprintf(out, "%zu %.3f %.3f\n", samples, sum_ns / 1e3 / (double)samples,
            durations_ns[middle] / 1e3);
    fclose(out);
}
