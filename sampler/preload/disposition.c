#include "sampler/preload/disposition.h"

#include <errno.h>

#include "sampler/preload/crash.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/spare.h"
#include "sampler/preload/thread.h"

#define ACTION_COPIES 4

/* What the program has set for the sample signal. Each change goes to a fresh copy, so that a
 * handler on another thread never reads half of one. */
static struct sigaction inherited;
LARGE_VARIABLE static struct sigaction actions[ACTION_COPIES];
static _Atomic unsigned actions_written;
static const struct sigaction *_Atomic program_action;

/* Signals to whose mask we added ours. */
static _Atomic uint64_t shielded;

static void set_program_action(const struct sigaction *action)
{
    struct sigaction *copy = &actions[actions_written++ % ACTION_COPIES];

    *copy = *action;
    program_action = copy;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool disposition_program_handles(void)
{
    return process.active && is_function(program_action);
}

/* Runs the program's handler as the kernel would have. */
__attribute__((noinline)) static void deliver_to_program(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = *program_action;
    uint64_t mask = context->uc_sigmask.__val[0] | action.sa_mask.__val[0];

    if (mask_hold_if_blocked(info, context) || !is_function(&action))
        return;
    if (action.sa_flags & SA_RESETHAND)
        set_program_action(&(struct sigaction){.sa_handler = SIG_DFL});
    if (action.sa_flags & SA_ONSTACK)
        mask |= SPARE_SIGNAL_BIT;
    kernel_set_mask(action.sa_flags & SA_NODEFER ? mask : mask | SAMPLE_SIGNAL_BIT);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SAMPLE_SIGNAL, info, context);
    else
        action.sa_handler(SAMPLE_SIGNAL);
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (timer_sent(info))
        thread_take_sample(context);
    else
        deliver_to_program(info, context);
}

/* A handler of the program's runs inside ours, on the stack that it asked for. */
static int install_handler(struct sigaction *old)
{
    const struct sigaction *theirs = program_action;
    struct sigaction ours = {.sa_sigaction = handle_signal, .sa_flags = SA_ONSTACK | SA_RESTART};

    ours.sa_mask.__val[0] = ~0UL;
    if (is_function(theirs))
        ours.sa_flags &= theirs->sa_flags;
    ours.sa_flags |= SA_SIGINFO;
    return next()->__sigaction(SAMPLE_SIGNAL, &ours, old);
}

bool disposition_take_over(void)
{
    if (next()->__sigaction(SAMPLE_SIGNAL, NULL, &inherited) < 0)
        return false;
    program_action = &inherited;
    return install_handler(NULL) == 0;
}

bool disposition_hand_over_for_exec(void)
{
    struct sigaction present;

    return process.active && program_action->sa_handler == SIG_IGN
           && next()->__sigaction(SAMPLE_SIGNAL, NULL, &present) == 0
           && present.sa_sigaction == handle_signal
           && next()->__sigaction(SAMPLE_SIGNAL, program_action, NULL) == 0;
}

void disposition_take_back(void)
{
    install_handler(NULL);
}

static int change_sample_action(const struct sigaction *action, struct sigaction *old)
{
    struct sigaction believed = *program_action;
    struct sigaction actual;
    int result;

    /* A child of vfork shares our memory but not our handlers: it may set its own for real. */
    if (action && process_is_sampled()) {
        set_program_action(action);
        result = install_handler(&actual);
        thread_leave_signal_if_contested();
    } else {
        result = next()->__sigaction(SAMPLE_SIGNAL, action, &actual);
    }
    if (result == 0 && old)
        *old = actual.sa_sigaction == handle_signal ? believed : actual;
    return result;
}

/* A handler on the program's signal stack may leave no room for ours on top of it. */
static int change_other_action(int number, const struct sigaction *action, struct sigaction *old)
{
    uint64_t bit = SIGNAL_BIT(number);
    bool was_shielded = shielded & bit;
    bool on_stack = action && is_function(action) && (action->sa_flags & SA_ONSTACK);
    bool shield = on_stack && !sigismember(&action->sa_mask, SAMPLE_SIGNAL);
    bool is_default = action && action->sa_handler == SIG_DFL;
    struct sigaction copy;

    if (on_stack) {
        copy = *action;
        copy.sa_mask.__val[0] |= SAMPLE_SIGNAL_BIT;
        if (disposition_program_handles())
            copy.sa_mask.__val[0] |= SPARE_SIGNAL_BIT;
    }
    if (next()->sigaction(number, on_stack ? &copy : action, old) < 0)
        return -1;
    crash_review_action(number, old, is_default);
    if (old && (old->sa_flags & SA_ONSTACK))
        old->sa_mask.__val[0] &= ~(SPARE_SIGNAL_BIT | (was_shielded ? SAMPLE_SIGNAL_BIT : 0));
    if (action && shield != was_shielded && process_is_sampled())
        shielded ^= bit;
    return 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!process.active || number < 1 || number > 64)
        return next()->sigaction(number, action, old);
    if (number == SAMPLE_SIGNAL)
        return change_sample_action(action, old);
    return change_other_action(number, action, old);
}

static sighandler_t change_sample_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return change_sample_action(&action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (process.active && number == SAMPLE_SIGNAL)
        return change_sample_handler(handler, SA_RESTART);
    return crash_review_handler(number, next()->signal(number, handler), handler);
}

/* What signal() means to a program built as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (process.active && number == SAMPLE_SIGNAL)
        return change_sample_handler(handler, (int)(SA_RESETHAND | SA_NODEFER));
    return crash_review_handler(number, next()->__sysv_signal(number, handler), handler);
}

#define SIGNAL_ALIAS(name, target)                                                                 \
    EXPORT sighandler_t name(int, sighandler_t) __attribute__((alias(target), nothrow, leaf))

SIGNAL_ALIAS(bsd_signal, "signal");
SIGNAL_ALIAS(ssignal, "signal");
SIGNAL_ALIAS(sysv_signal, "__sysv_signal");

/* System V's older calls, which libc builds on the calls above without passing through ours. */
EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction old = {0};
    sigset_t set;
    sigset_t old_set;

    sigemptyset(&set);
    if (sigaddset(&set, number) < 0
        || sigaction(number, handler == SIG_HOLD ? NULL : &action, &old) < 0
        || sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &old_set) < 0)
        return SIG_ERR;
    return sigismember(&old_set, number) ? SIG_HOLD : old.sa_handler;
}

EXPORT int sigignore(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}
