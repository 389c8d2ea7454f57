/* System calls made directly. Through libc they would change errno, and could land in another
 * preloaded library that counts them, fakes the time or takes a lock. */
#ifndef SITEPROF_SAMPLER_PRELOAD_KERNEL_H
#define SITEPROF_SAMPLER_PRELOAD_KERNEL_H

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>

#include "common/base/clock.h"
#include "sampler/arch/machine.h"

/* Ignored by default: a program that resets its handlers behind our back, or execs with one
 * pending, comes to no harm. SIGPROF would kill it. */
#define SAMPLE_SIGNAL SIGURG
#define SAMPLE_SIGNAL_BIT SIGNAL_BIT(SAMPLE_SIGNAL)
#define SIGNAL_BIT(number) (1ULL << ((number)-1))
#define UNBLOCKABLE_SIGNAL_BITS (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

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

static inline void kernel_reset_action(int number)
{
    const struct kernel_action standard = {0};

    RAW_SYSCALL(SYS_rt_sigaction, number, &standard, NULL, sizeof standard.mask);
}

/* To the calling thread, with these details if the kernel has room for them. */
static inline void kernel_send_to_thread(const siginfo_t *info)
{
    long pid = RAW_SYSCALL(SYS_getpid);
    long tid = RAW_SYSCALL(SYS_gettid);

    if (RAW_SYSCALL(SYS_rt_tgsigqueueinfo, pid, tid, info->si_signo, info) < 0)
        RAW_SYSCALL(SYS_tgkill, pid, tid, info->si_signo);
}

/* To the thread or the process, as it came. Addressed to the caller's own id, the kernel lets the
 * sender's details stand. */
static inline void kernel_send_again(const siginfo_t *info)
{
    if (info->si_code == SI_TKILL)
        kernel_send_to_thread(info);
    else
        RAW_SYSCALL(SYS_rt_sigqueueinfo, RAW_SYSCALL(SYS_gettid), info->si_signo, info);
}

/* Has the kernel add 0 to an aligned word, in one atomic step. */
static inline bool kernel_can_write(const void *address)
{
    uint32_t unawaited = 0;

    return RAW_SYSCALL(SYS_futex, &unawaited, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0))
           >= 0;
}

/* For calls that return an address. */
static inline void *kernel_address(long result)
{
    return result < 0 && result > -4096 ? NULL : (void *)result;
}

#endif
