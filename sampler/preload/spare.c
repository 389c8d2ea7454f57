#include "sampler/preload/spare.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/timer.h"
#include "sampler/preload/timer_signal.h"

static void (*_Atomic libc_handler)(int number, siginfo_t *info, void *context);
static _Atomic bool taken;

static void handle_spare(int number, siginfo_t *info, void *context)
{
    if (timer_sent(info))
        timer_signal_answer(context);
    else
        libc_handler(number, info, context);
}

/* Threads that do this at once all do the same. */
bool spare_take_over(void)
{
    struct kernel_action action = {0};

    if (taken)
        return true;
    RAW_SYSCALL(SYS_rt_sigaction, SPARE_SIGNAL, NULL, &action, sizeof action.mask);
    if (!action.handler || !(action.flags & SA_SIGINFO))
        return false;
    if (action.handler != handle_spare)
        libc_handler = action.handler;
    action.handler = handle_spare;
    action.flags |= SA_ONSTACK;
    action.mask = GUARD_SAMPLE_MASK;
    if (RAW_SYSCALL(SYS_rt_sigaction, SPARE_SIGNAL, &action, NULL, sizeof action.mask) < 0)
        return false;
    timer_use_signal(SPARE_SIGNAL);
    taken = true;
    return true;
}
