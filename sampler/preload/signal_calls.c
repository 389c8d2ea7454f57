/* signal() and its older names, which libc builds on sigaction without passing through ours. */
#include <errno.h>

#include "sampler/preload/crash.h"
#include "sampler/preload/disposition.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/handlers.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"

typedef sighandler_t handler_setter(int number, sighandler_t handler);

static sighandler_t change_sample_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    if (disposition_change(next()->__sigaction, SAMPLE_SIGNAL, &action, &action) < 0)
        return SIG_ERR;
    return action.sa_handler;
}

/* `flags` are those that `set` would give. */
static sighandler_t change_handler(handler_setter *set, int flags, int number, sighandler_t handler)
{
    struct sigaction old = {0};

    if (!process.active)
        return set(number, handler);
    if (number == SAMPLE_SIGNAL)
        return change_sample_handler(handler, flags);
    guard_note_handler(number, false);
    old.sa_handler = set(number, handler);
    if (old.sa_handler == SIG_ERR)
        return SIG_ERR;
    if (handlers_watch_signal(number))
        handlers_adopt(number);
    handlers_unwrap(&old);
    crash_review_action(number, &old, handler == SIG_DFL);
    return old.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return change_handler(next()->signal, SA_RESTART, number, handler);
}

/* What signal() means to a program built as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return change_handler(next()->__sysv_signal, (int)(SA_RESETHAND | SA_NODEFER), number, handler);
}

static sighandler_t set_or_hold(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction old = {0};
    sigset_t set;
    sigset_t old_set;

    sigemptyset(&set);
    if (sigaddset(&set, number) < 0
        || __sigaction(number, handler == SIG_HOLD ? NULL : &action, &old) < 0
        || sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &old_set) < 0)
        return SIG_ERR;
    return sigismember(&old_set, number) ? SIG_HOLD : old.sa_handler;
}

static int ignore(int number)
{
    return __sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

EXPORT_UNLESS_RIVALLED(bsd_signal, signal);
EXPORT_UNLESS_RIVALLED(ssignal, signal);
EXPORT_UNLESS_RIVALLED(sysv_signal, __sysv_signal);
EXPORT_UNLESS_RIVALLED(sigset, set_or_hold);
EXPORT_UNLESS_RIVALLED(sigignore, ignore);
