#include "sampler/preload/crash.h"

#include "sampler/preload/guard.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/sample.h"
#include "sampler/preload/signal_stack.h"

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

#define FATAL_SIGNALS (sizeof fatal_signals / sizeof *fatal_signals)

/* The default actions that we stand in for, with the flags that the program would read back. */
LARGE_VARIABLE static struct default_action {
    uint64_t mask;
    void (*restorer)(void);
    int flags;
} defaults[FATAL_SIGNALS];

static _Atomic bool has_defaults;
static _Atomic bool stood_down;

static void record_stack(int number, const ucontext_t *context)
{
    if (!process_is_sampled() || !signal_stack_is_ours(&context->uc_stack))
        return;
    kernel_set_mask(GUARD_SAMPLE_MASK);
    sample_take(context, number);
    kernel_block_all();
}

/* The same signal, with the same details, meets the default action as soon as we return: the exit
 * status and the core dump show the program's own registers and nothing of ours. */
static void handle_fatal_signal(int number, siginfo_t *info, void *context)
{
    ucontext_t *interrupted = context;

    if (MACHINE_ENTERED_BY_KERNEL(context) && guard_catch(number, info, interrupted))
        return;
    record_stack(number, interrupted);
    kernel_reset_action(number);
    kernel_send_to_thread(info);
    /* It may have come in through the passing mask of sigsuspend(). */
    interrupted->uc_sigmask.__val[0] &= ~(1UL << (number - 1));
}

/* After an exec they are all zeros, so most processes never touch their page. */
static void remember_default(size_t index, const struct sigaction *action)
{
    if (!action->sa_mask.__val[0] && !action->sa_restorer && !action->sa_flags && !has_defaults)
        return;
    has_defaults = true;
    defaults[index] =
        (struct default_action){action->sa_mask.__val[0], action->sa_restorer, action->sa_flags};
}

static void stand_in(size_t index)
{
    struct sigaction ours = {.sa_sigaction = handle_fatal_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction old;

    ours.sa_mask.__val[0] = ~0UL;
    if (stood_down && fatal_signals[index] != SIGSEGV)
        return;
    /* The first process of a container is immune to signals that it does not handle. */
    if (process.pid == 1 || next()->__sigaction(fatal_signals[index], NULL, &old) < 0
        || old.sa_handler != SIG_DFL || next()->__sigaction(fatal_signals[index], &ours, &old) < 0)
        return;
    /* Another thread may have set a handler meanwhile. */
    if (old.sa_handler != SIG_DFL) {
        next()->__sigaction(fatal_signals[index], &old, NULL);
        return;
    }
    remember_default(index, &old);
    guard_note_handler(fatal_signals[index], true);
}

void crash_stand_by(void)
{
    for (size_t i = 0; i < FATAL_SIGNALS; i++)
        stand_in(i);
}

static void stand_aside(int number)
{
    struct sigaction action;

    if (next()->__sigaction(number, NULL, &action) < 0
        || action.sa_sigaction != handle_fatal_signal)
        return;
    crash_review_action(number, &action, false);
    if (next()->__sigaction(number, &action, &action) == 0
        && action.sa_sigaction != handle_fatal_signal)
        next()->__sigaction(number, &action, NULL);
}

void crash_stand_down(void)
{
    if (stood_down || !process_is_sampled())
        return;
    stood_down = true;
    for (size_t i = 0; i < FATAL_SIGNALS; i++) {
        if (fatal_signals[i] != SIGSEGV)
            stand_aside(fatal_signals[i]);
    }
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
