#include "sampler/preload/mask.h"

#include <errno.h>

#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/thread.h"

struct belief {
    bool blocked;
    bool held;
};

static THREAD_LOCAL struct belief own_belief;

/* A child of vfork runs on its parent's thread-local memory, and must not change the parent's. */
static THREAD_LOCAL struct belief guest_belief;
static THREAD_LOCAL pid_t guest_pid;

static struct belief *belief(void)
{
    pid_t pid = (pid_t)RAW_SYSCALL(SYS_getpid);

    if (pid == process.pid)
        return &own_belief;
    if (pid != guest_pid)
        guest_belief = own_belief;
    guest_pid = pid;
    return &guest_belief;
}

static bool has_signal(const sigset_t *set)
{
    return set->__val[0] & SAMPLE_SIGNAL_BIT;
}

static bool really_blocked(void)
{
    return kernel_change_mask(SIG_BLOCK, 0) & SAMPLE_SIGNAL_BIT;
}

void mask_take_back(void)
{
    kernel_change_mask(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
}

void mask_take_over(bool blocked)
{
    bool inherited = really_blocked();

    own_belief.blocked = blocked || inherited;
    if (inherited)
        mask_take_back();
}

/* A child inherits no pending signal. */
void mask_reset_after_fork(void)
{
    if (own_belief.held)
        mask_take_back();
    own_belief.held = false;
}

bool mask_program_blocks(void)
{
    return belief()->blocked;
}

bool mask_hand_over_for_exec(void)
{
    return process.active && belief()->blocked
           && !(kernel_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT) & SAMPLE_SIGNAL_BIT);
}

bool mask_hold_if_blocked(siginfo_t *info, ucontext_t *context)
{
    struct belief *believed = belief();
    long tid = RAW_SYSCALL(SYS_gettid);

    if (!believed->blocked)
        return false;
    believed->held = true;
    thread_set_paused(true);
    context->uc_sigmask.__val[0] |= SAMPLE_SIGNAL_BIT;
    /* Addressed to the caller's own id, the kernel lets the sender's details stand. */
    if (info->si_code == SI_TKILL)
        RAW_SYSCALL(SYS_rt_tgsigqueueinfo, RAW_SYSCALL(SYS_getpid), tid, SAMPLE_SIGNAL, info);
    else
        RAW_SYSCALL(SYS_rt_sigqueueinfo, tid, SAMPLE_SIGNAL, info);
    return true;
}

/* If the signal is still pending and still believed blocked, it is simply held again. */
static void release_held(struct belief *believed)
{
    if (believed->held) {
        believed->held = false;
        thread_set_paused(false);
        mask_take_back();
    }
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    struct belief *believed = process.active ? belief() : NULL;
    bool was_blocked;
    sigset_t actual;
    int result;

    if (!believed || (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return next()->pthread_sigmask(how, set, old);
    was_blocked = believed->blocked;
    if (set) {
        actual = *set;
        if (has_signal(set) ? how == SIG_UNBLOCK : how == SIG_SETMASK) {
            believed->blocked = false;
        } else if (has_signal(set) && !really_blocked()) {
            /* Where it is really blocked, as inside a handler, the kernel will undo that. */
            believed->blocked = true;
            actual.__val[0] &= ~SAMPLE_SIGNAL_BIT;
        }
    }
    result = next()->pthread_sigmask(how, set ? &actual : NULL, old);
    if (result == 0 && old && was_blocked)
        old->__val[0] |= SAMPLE_SIGNAL_BIT;
    release_held(believed);
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);

    if (error == 0)
        return 0;
    errno = error;
    return -1;
}

/* Calls that wait under a mask of their own. Returns whether that lifts a believed block, which is
 * then made real, so that the kernel lifts it and begins the wait in one step. */
static bool begin_wait(const sigset_t *mask)
{
    if (!process.active || !mask || has_signal(mask) || !belief()->blocked)
        return false;
    thread_set_paused(true);
    kernel_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT);
    *belief() = (struct belief){.blocked = false, .held = true};
    return true;
}

static int end_wait(bool lifted, int result)
{
    if (lifted) {
        *belief() = (struct belief){.blocked = true, .held = true};
        release_held(belief());
    }
    return result;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    bool lifted = begin_wait(mask);

    return end_wait(lifted, next()->sigsuspend(mask));
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    bool lifted = begin_wait(mask);

    return end_wait(lifted, next()->ppoll(fds, count, timeout, mask));
}

EXPORT int pselect(int count, fd_set *reads, fd_set *writes, fd_set *errors,
                   const struct timespec *timeout, const sigset_t *mask)
{
    bool lifted = begin_wait(mask);

    return end_wait(lifted, next()->pselect(count, reads, writes, errors, timeout, mask));
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout,
                       const sigset_t *mask)
{
    bool lifted = begin_wait(mask);

    return end_wait(lifted, next()->epoll_pwait(fd, events, count, timeout, mask));
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t received;
    int number;

    if (!process.active || !has_signal(set))
        return next()->sigtimedwait(set, info, timeout);
    do {
        number = next()->sigtimedwait(set, &received, timeout);
    } while (number == SAMPLE_SIGNAL && thread_timer_sent(&received));
    if (number > 0 && info)
        *info = received;
    release_held(belief());
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number)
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
