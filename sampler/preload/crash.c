#include "sampler/preload/crash.h"

#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/thread.h"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

#define FATAL_SIGNALS (sizeof fatal_signals / sizeof *fatal_signals)

/* The default actions that we stand in for, with the flags that the program would read back. */
static struct default_action {
    uint64_t mask;
    void (*restorer)(void);
    int flags;
} defaults[FATAL_SIGNALS];

static void record_stack(int number, const ucontext_t *context)
{
    struct thread *thread = process_is_sampled() && process_segment() ? thread_self() : NULL;
    struct slot *slot = thread ? thread->ring.slot : NULL;
    uint64_t dropped = slot ? slot->dropped : 0;

    if (!slot)
        return;
    /* The collector takes the last sample that it reads after this mark. */
    slot->crash_signal = (uint32_t)number;
    thread_take_sample(context);
    if (slot->dropped != dropped)
        slot->crash_signal = 0;
}

/* The same signal, with the same details, meets the default action as soon as we return: the exit
 * status and the core dump show the program's own registers and nothing of ours. */
static void handle_fatal_signal(int number, siginfo_t *info, void *context)
{
    const uint64_t default_action[4] = {0};
    long pid = RAW_SYSCALL(SYS_getpid);
    long tid = RAW_SYSCALL(SYS_gettid);
    ucontext_t *interrupted = context;

    record_stack(number, interrupted);
    RAW_SYSCALL(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    if (RAW_SYSCALL(SYS_rt_tgsigqueueinfo, pid, tid, number, info) < 0)
        RAW_SYSCALL(SYS_tgkill, pid, tid, number);
    /* It may have come in through the passing mask of sigsuspend(). */
    interrupted->uc_sigmask.__val[0] &= ~(1UL << (number - 1));
}

static void stand_in(size_t index)
{
    struct sigaction ours = {.sa_sigaction = handle_fatal_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old;

    ours.sa_mask.__val[0] = ~0UL;
    /* The first process of a container is immune to signals that it does not handle. */
    if (process.pid == 1 || next()->__sigaction(fatal_signals[index], NULL, &old) < 0
        || old.sa_handler != SIG_DFL || next()->__sigaction(fatal_signals[index], &ours, &old) < 0)
        return;
    /* Another thread may have set a handler meanwhile. */
    if (old.sa_handler == SIG_DFL)
        defaults[index] =
            (struct default_action){old.sa_mask.__val[0], old.sa_restorer, old.sa_flags};
    else
        next()->__sigaction(fatal_signals[index], &old, NULL);
}

void crash_stand_by(void)
{
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        stand_in(i);
}

void crash_review_action(int number, struct sigaction *old, bool is_default)
{
    for (size_t i = 0; i < FATAL_SIGNALS; i++) {
        if (fatal_signals[i] != number)
            continue;
        if (old && old->sa_sigaction == handle_fatal_signal)
            *old = (struct sigaction){.sa_handler = SIG_DFL,
                                      .sa_mask.__val[0] = defaults[i].mask,
                                      .sa_restorer = defaults[i].restorer,
                                      .sa_flags = defaults[i].flags};
        if (is_default && process_is_sampled())
            stand_in(i);
    }
}

sighandler_t crash_review_handler(int number, sighandler_t old, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = old};

    crash_review_action(number, &action, old != SIG_ERR && handler == SIG_DFL);
    return action.sa_handler;
}
