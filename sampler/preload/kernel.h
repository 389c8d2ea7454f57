/* System calls made directly. Through libc they would change errno, and could land in another
 * preloaded library that counts them, fakes the time or takes a lock. */
#ifndef SITEPROF_SAMPLER_PRELOAD_KERNEL_H
#define SITEPROF_SAMPLER_PRELOAD_KERNEL_H

#include <fcntl.h>
#include <signal.h>

#include "common/base/clock.h"
#include "sampler/arch/machine.h"

/* Ignored by default: a program that resets its handlers behind our back, or execs with one
 * pending, comes to no harm. SIGPROF would kill it. */
#define SAMPLE_SIGNAL SIGURG
#define SAMPLE_SIGNAL_BIT SIGNAL_BIT(SAMPLE_SIGNAL)
#define SIGNAL_BIT(number) (1ULL << ((number)-1))

static inline uint64_t kernel_clock(clockid_t clock)
{
    struct timespec now = {0, 0};

    RAW_SYSCALL(SYS_clock_gettime, clock, &now);
    return timespec_ns(now);
}

/* Returns the mask as it was. */
static inline uint64_t kernel_change_mask(int how, uint64_t signals)
{
    uint64_t old = 0;

    RAW_SYSCALL(SYS_rt_sigprocmask, how, &signals, &old, sizeof signals);
    return old;
}

static inline uint64_t kernel_block_all(void)
{
    return kernel_change_mask(SIG_BLOCK, ~0ULL);
}

static inline void kernel_set_mask(uint64_t signals)
{
    kernel_change_mask(SIG_SETMASK, signals);
}

/* For calls that return an address. */
static inline void *kernel_address(long result)
{
    return result < 0 && result > -4096 ? NULL : (void *)result;
}

#endif
