/* Reading clocks. Safe in a signal handler. */
#ifndef SITEPROF_COMMON_BASE_CLOCK_H
#define SITEPROF_COMMON_BASE_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

static inline uint64_t timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

static inline uint64_t timeval_us(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0, 0};

    clock_gettime(clock, &now);
    return timespec_ns(now);
}

static inline uint64_t clock_epoch_us(void)
{
    return clock_ns(CLOCK_REALTIME) / NS_PER_US;
}

/* Deadlines are milliseconds of the monotonic clock, which all of a node's processes share. */
static inline int64_t deadline_in(int64_t ms)
{
    return (int64_t)(clock_ns(CLOCK_MONOTONIC) / NS_PER_MS) + ms;
}

static inline int deadline_left_ms(int64_t deadline)
{
    int64_t left = deadline - deadline_in(0);

    return left < 0 ? 0 : left > INT32_MAX ? INT32_MAX : (int)left;
}

#endif
