#include "sampler/preload/disposition.h"

#include "sampler/preload/crash.h"
#include "sampler/preload/delivery.h"
#include "sampler/preload/go_runtime.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/handlers.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/signal_stack.h"
#include "sampler/preload/spare.h"
#include "sampler/preload/thread.h"
#include "sampler/preload/timer_signal.h"

#define ACTION_COPIES 4

/* What the program has set for the sample signal. Each change goes to a fresh copy, so that a
 * handler on another thread never reads half of one. */
LARGE_VARIABLE static struct sigaction actions[ACTION_COPIES];
static _Atomic unsigned actions_written;
static const struct sigaction *_Atomic program_action;

static _Atomic bool program_action_is_go;

/* Signals whose actions another library's constructor has set before ours ran. */
static _Atomic uint64_t set_early;

static void set_program_action(const struct sigaction *action)
{
    struct sigaction *copy = &actions[actions_written++ % ACTION_COPIES];

    *copy = *action;
    program_action_is_go = go_runtime_owns(copy);
    program_action = copy;
}

void disposition_leave_signal_if_contested(void)
{
    if (action_is_function(program_action) && process_is_sampled() && spare_take_over())
        thread_follow_signal_all();
}

__attribute__((noinline)) static void deliver_to_program(siginfo_t *info, ucontext_t *context)
{
    const struct sigaction *action = program_action;
    struct handler handler = {.function = action->sa_sigaction,
                              .mask = action->sa_mask.__val[0],
                              .flags = action->sa_flags,
                              .is_go = program_action_is_go};

    if (mask_hold_if_blocked(info, context) || !action_is_function(action))
        return;
    if (handler.flags & SA_RESETHAND)
        set_program_action(&(struct sigaction){.sa_handler = SIG_DFL});
    guard_doubt_mask();
    if (!delivery_move(&handler, SAMPLE_SIGNAL, info, context))
        handler.function(SAMPLE_SIGNAL, info, context);
}

static void handle_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    if (timer_sent(info))
        timer_signal_answer(context);
    else
        deliver_to_program(info, context);
}

static int install_handler(struct sigaction *old)
{
    const struct sigaction *theirs = program_action;
    struct sigaction ours = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    ours.sa_mask.__val[0] = GUARD_SAMPLE_MASK;
    if (!action_is_function(theirs) || theirs->sa_flags & SA_RESTART)
        ours.sa_flags |= SA_RESTART;
    return next()->__sigaction(SAMPLE_SIGNAL, &ours, old);
}

bool disposition_take_over(void)
{
    static const struct sigaction untouched = {.sa_handler = SIG_DFL};
    struct sigaction inherited;

    if (next()->__sigaction(SAMPLE_SIGNAL, NULL, &inherited) < 0)
        return false;
    /* Most processes never touch the page of the copies. */
    if (inherited.sa_handler == SIG_DFL && inherited.sa_flags == 0)
        program_action = &untouched;
    else
        set_program_action(&inherited);
    return install_handler(NULL) == 0;
}

/* Whoever has set a signal stack may have set handlers behind us, as AddressSanitizer does. */
void disposition_adopt_handlers(void)
{
    uint64_t signals = signal_stack_of_program().ss_size > 0 ? ~0ULL : set_early;

    for (; signals; signals &= signals - 1)
        handlers_adopt(__builtin_ctzll(signals) + 1);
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

static int change_sample_action(action_setter *set, const struct sigaction *action,
                                struct sigaction *old)
{
    struct sigaction believed = *program_action;
    struct sigaction actual;
    int result;

    /* A child of vfork shares our memory but not our handlers: it may set its own for real. */
    if (action && process_is_sampled()) {
        set_program_action(action);
        result = install_handler(&actual);
        disposition_leave_signal_if_contested();
    } else {
        result = set(SAMPLE_SIGNAL, action, &actual);
    }
    if (result == 0 && old)
        *old = actual.sa_sigaction == handle_signal ? believed : actual;
    return result;
}

static int change_other_action(action_setter *set, int number, const struct sigaction *action,
                               struct sigaction *old)
{
    bool is_default = action && action->sa_handler == SIG_DFL;
    bool wrapped = false;
    struct sigaction copy;

    if (action) {
        copy = *action;
        wrapped = handlers_wrap(number, &copy);
        guard_note_handler(number, false);
    }
    if (set(number, action ? &copy : NULL, old) < 0)
        return -1;
    if (wrapped)
        guard_note_handler(number, true);
    if (old)
        handlers_unwrap(old);
    crash_review_action(number, old, is_default);
    return 0;
}

int disposition_change(action_setter *set, int number, const struct sigaction *action,
                       struct sigaction *old)
{
    if (number < 1 || number >= NSIG)
        return set(number, action, old);
    if (!process.active) {
        set_early |= action ? SIGNAL_BIT(number) : 0;
        return set(number, action, old);
    }
    if (number == SAMPLE_SIGNAL)
        return change_sample_action(set, action, old);
    return change_other_action(set, number, action, old);
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return disposition_change(next()->sigaction, number, action, old);
}

EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return disposition_change(next()->__sigaction, number, action, old);
}
