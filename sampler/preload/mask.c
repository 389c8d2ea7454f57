#include "sampler/preload/mask.h"

#include <errno.h>

#include "sampler/preload/guard.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/thread.h"

#define MARKER_BIT SIGNAL_BIT(SIGSTKFLT)
#define MARKED_BITS (SAMPLE_SIGNAL_BIT | MARKER_BIT)
#define WAIT_FRAME_BYTES_MAX 512

/* Which of the two signals the program blocked when the marker was last set. It outlasts the
 * marker, which a saved mask may bring back. */
static THREAD_LOCAL uint64_t meaning = MARKER_BIT;
static THREAD_LOCAL bool held;

/* The thread's last wait under a mask of its own, and where on the stack it was begun. */
static THREAD_LOCAL struct {
    uint64_t mask;
    uintptr_t frame;
} waiting;

static bool has_signal(const sigset_t *set)
{
    return set->__val[0] & SAMPLE_SIGNAL_BIT;
}

static uint64_t real_mask(void)
{
    return kernel_change_mask(SIG_BLOCK, 0);
}

/* As inside a handler whose mask has it. Whoever did that will undo it. */
static bool blocked_by_others(uint64_t real)
{
    return (real & SAMPLE_SIGNAL_BIT) && !held;
}

static uint64_t program_view(uint64_t real, uint64_t marker_meaning)
{
    if (!(real & MARKER_BIT) || blocked_by_others(real))
        return real;
    return (real & ~MARKER_BIT) | marker_meaning;
}

static uint64_t mark(uint64_t wanted)
{
    if (!(wanted & MARKED_BITS))
        return wanted;
    meaning = wanted & MARKED_BITS;
    return (wanted & ~SAMPLE_SIGNAL_BIT) | MARKER_BIT;
}

uint64_t mask_marker_meaning(void)
{
    return meaning;
}

void mask_take_over(uint64_t creators_meaning)
{
    uint64_t real = real_mask();

    meaning = creators_meaning ? creators_meaning : MARKER_BIT;
    if (real & SAMPLE_SIGNAL_BIT)
        kernel_set_mask(mark(real));
}

/* A child inherits no pending signal. */
void mask_reset_after_fork(void)
{
    if (held)
        kernel_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
    held = false;
}

bool mask_hand_over_for_exec(uint64_t *before)
{
    if (!process.active)
        return false;
    *before = real_mask();
    if (program_view(*before, meaning) == *before)
        return false;
    kernel_set_mask(program_view(*before, meaning));
    return true;
}

uint64_t mask_interrupted(const ucontext_t *context)
{
    bool in_wait = machine_result(context) == -EINTR
                   && waiting.frame - machine_sp(context) < WAIT_FRAME_BYTES_MAX;

    return in_wait ? waiting.mask : context->uc_sigmask.__val[0];
}

uint64_t mask_for_handler(int number, const ucontext_t *context, uint64_t added)
{
    uint64_t real = mask_interrupted(context);
    uint64_t wanted = program_view(real, meaning) | added;
    bool marker_in_use = (real | context->uc_sigmask.__val[0]) & MARKER_BIT;

    if (number == SAMPLE_SIGNAL || !(added & SAMPLE_SIGNAL_BIT) || real & SAMPLE_SIGNAL_BIT
        || (marker_in_use && (wanted & MARKED_BITS) != meaning))
        return real | added;
    return mark(wanted);
}

bool mask_hold_if_blocked(siginfo_t *info, ucontext_t *context)
{
    uint64_t real = context->uc_sigmask.__val[0];

    /* It got past a real block, so the program waits under a mask that lets it in. */
    if (real & SAMPLE_SIGNAL_BIT)
        return false;
    held = program_view(real, meaning) & SAMPLE_SIGNAL_BIT;
    thread_set_paused(held);
    if (held) {
        context->uc_sigmask.__val[0] |= SAMPLE_SIGNAL_BIT;
        kernel_send_again(info);
    }
    return held;
}

/* If the signal is still pending and still believed blocked, it is simply held again. */
static void release_held(void)
{
    if (held) {
        held = false;
        thread_set_paused(false);
        kernel_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
    }
}

/* A sample that fell due under a real block is still pending, and the program must not meet it. */
static void discard_pending_sample(void)
{
    uint64_t signals = SAMPLE_SIGNAL_BIT;
    struct timespec no_wait = {0, 0};
    siginfo_t info = {0};

    if (RAW_SYSCALL(SYS_rt_sigtimedwait, &signals, &info, &no_wait, sizeof signals) > 0
        && !timer_sent(&info))
        kernel_send_again(&info);
}

/* Returns the real mask that does what the program asks for. */
static uint64_t translate(int how, uint64_t asked)
{
    uint64_t real = real_mask();
    uint64_t present = program_view(real, meaning);
    uint64_t wanted = asked;

    if (how != SIG_SETMASK)
        wanted = how == SIG_BLOCK ? present | asked : present & ~asked;
    return blocked_by_others(real) && (wanted & SAMPLE_SIGNAL_BIT) ? wanted : mark(wanted);
}

typedef int mask_setter(int how, const sigset_t *set, sigset_t *old);

static int change_mask(mask_setter *change, int how, const sigset_t *set, sigset_t *old)
{
    bool concerns_faults = set && set->__val[0] & FAULT_SIGNAL_BITS;
    uint64_t meaning_before = meaning;
    sigset_t actual;
    int result;

    if (!process.active || (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return change(how, set, old);
    if (set && (set->__val[0] & MARKED_BITS)) {
        actual = *set;
        actual.__val[0] = translate(how, set->__val[0]);
        how = SIG_SETMASK;
        set = &actual;
    }
    result = change(how, set, old);
    if (concerns_faults)
        guard_doubt_mask();
    if (result == 0 && old)
        old->__val[0] = program_view(old->__val[0], meaning_before);
    release_held();
    return result;
}

/* Before glibc 2.32 a process without libpthread has only sigprocmask, which does the same. */
static int set_mask_without_libpthread(int how, const sigset_t *set, sigset_t *old)
{
    static mask_setter *_Atomic change;
    int saved_errno = errno;
    int error;

    if (!change)
        change = rival_or_libc("sigprocmask");
    error = change(how, set, old) < 0 ? errno : 0;
    errno = saved_errno;
    return error;
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(next()->pthread_sigmask ?: set_mask_without_libpthread, how, set, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    mask_setter *rival = rival_of(RIVAL_sigprocmask);
    int error;

    if (rival)
        return change_mask(rival, how, set, old);
    error = pthread_sigmask(how, set, old);
    if (error == 0)
        return 0;
    errno = error;
    return -1;
}

EXPORT int sigpending(sigset_t *set)
{
    int result = next()->sigpending(set);

    if (result < 0 || !process.active || !has_signal(set))
        return result;
    discard_pending_sample();
    return next()->sigpending(set);
}

/* Calls that wait under a mask of their own. Where that lifts a block, the block is first made
 * real, so that the kernel lifts it and begins the wait in one step. Returns the real mask as it
 * was then, and else 0. */
static uint64_t begin_wait(const sigset_t *mask)
{
    uint64_t real = process.active && mask && !has_signal(mask) ? real_mask() : 0;

    if (mask) {
        waiting.mask = mask->__val[0];
        /* This may be a frame of its own, just below the caller's. */
        waiting.frame = (uintptr_t)__builtin_frame_address(0) + WAIT_FRAME_BYTES_MAX / 4;
    }
    if (!(program_view(real, meaning) & SAMPLE_SIGNAL_BIT))
        return 0;
    thread_set_paused(true);
    if (blocked_by_others(real))
        discard_pending_sample();
    else
        kernel_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT);
    return real;
}

static int end_wait(uint64_t real_before, int result)
{
    waiting.frame = 0;
    if (real_before && blocked_by_others(real_before)) {
        thread_set_paused(false);
    } else if (real_before) {
        held = true;
        release_held();
    }
    return result;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    uint64_t before = begin_wait(mask);

    return end_wait(before, next()->sigsuspend(mask));
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    uint64_t before = begin_wait(mask);

    return end_wait(before, next()->ppoll(fds, count, timeout, mask));
}

EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask, size_t fds_size)
{
    uint64_t before = begin_wait(mask);

    return end_wait(before, next()->__ppoll_chk(fds, count, timeout, mask, fds_size));
}

EXPORT int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                   const struct timespec *timeout, const sigset_t *mask)
{
    uint64_t before = begin_wait(mask);

    return end_wait(before, next()->pselect(count, reads, writes, errors, timeout, mask));
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout,
                       const sigset_t *mask)
{
    uint64_t before = begin_wait(mask);

    return end_wait(before, next()->epoll_pwait(fd, events, count, timeout, mask));
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t received;
    int number;

    if (!process.active || !has_signal(set))
        return next()->sigtimedwait(set, info, timeout);
    do {
        number = next()->sigtimedwait(set, &received, timeout);
    } while (number == SAMPLE_SIGNAL && timer_sent(&received));
    if (number > 0 && info)
        *info = received;
    release_held();
    return number;
}

static int wait_for_info(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

static int wait_for_number(const sigset_t *set, int *number)
{
    int received;

    do {
        received = sigtimedwait(set, NULL, NULL);
    } while (received < 0 && errno == EINTR);
    if (received < 0)
        return errno;
    *number = received;
    return 0;
}

EXPORT_UNLESS_RIVALLED(sigwaitinfo, wait_for_info);
EXPORT_UNLESS_RIVALLED(sigwait, wait_for_number);
