/* A runtime that sets its handlers or its signal stack through syscall() gets what sigaction and
 * sigaltstack would give it. Every other system call goes on by a jump, as some never return. */
#include <errno.h>

#include "sampler/preload/altstack.h"
#include "sampler/preload/disposition.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/next.h"
#include "sampler/preload/own_libc.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/wrappers.h"
#include "sampler/unwind/memory.h"

typedef long raw_call(long number, ...);

static raw_call *next_syscall(void)
{
    static raw_call *_Atomic found;

    if (!found)
        found = rival_or_libc("syscall");
    /* Another library's IFUNC resolver may call before ours has been relocated. */
    return found ?: __wrap_syscall;
}

static struct sigaction action_of(const struct kernel_action *raw)
{
    return (struct sigaction){.sa_sigaction = raw->handler,
                              .sa_flags = (int)raw->flags,
                              .sa_restorer = raw->restorer,
                              .sa_mask.__val[0] = raw->mask};
}

static struct kernel_action raw_action_of(const struct sigaction *action)
{
    return (struct kernel_action){.handler = action->sa_sigaction,
                                  .flags = (unsigned)action->sa_flags,
                                  .restorer = action->sa_restorer,
                                  .mask = action->sa_mask.__val[0]};
}

static int set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct kernel_action wanted = action ? raw_action_of(action) : (struct kernel_action){0};
    struct kernel_action found = {0};
    long result = next_syscall()(SYS_rt_sigaction, number, action ? &wanted : NULL, &found,
                                 sizeof found.mask);

    if (result == 0 && old)
        *old = action_of(&found);
    return (int)result;
}

static long change_action(long call, int number, const struct kernel_action *raw,
                          struct kernel_action *raw_old)
{
    struct sigaction action = raw ? action_of(raw) : (struct sigaction){0};
    struct sigaction old;

    (void)call;
    if (disposition_change(set_action, number, raw ? &action : NULL, &old) < 0)
        return -1;
    if (raw_old)
        *raw_old = raw_action_of(&old);
    return 0;
}

static int set_stack(const stack_t *stack, stack_t *old)
{
    return (int)next_syscall()(SYS_sigaltstack, stack, old);
}

static long change_stack(long call, const stack_t *stack, stack_t *old)
{
    (void)call;
    return altstack_change(set_stack, stack, old);
}

/* A call with a bad pointer is left to the kernel, which answers it with an error. */
static bool are_sound(uintptr_t given, uintptr_t taken, size_t size)
{
    struct memory memory = MEMORY_UNKNOWN;

    return (!given || memory_is_readable(&memory, given, size))
           && (!taken || kernel_can_write((const void *)(taken & -sizeof(uint32_t))));
}

static bool is_ours_to_answer(const uintptr_t arguments[ARGUMENT_REGISTERS])
{
    int number = (int)arguments[1];

    if (arguments[0] == SYS_sigaltstack)
        return are_sound(arguments[1], arguments[2], sizeof(stack_t));
    return number != __SIGRTMIN && number != __SIGRTMIN + 1 && arguments[4] == sizeof(uint64_t)
           && are_sound(arguments[2], arguments[3], sizeof(struct kernel_action));
}

__attribute__((used)) static const void *
choose_syscall(const uintptr_t arguments[ARGUMENT_REGISTERS])
{
    if (process.active && wrappers_see_syscall)
        wrappers_see_syscall((long)arguments[0], (int)arguments[1]);
    if (arguments[0] == SYS_rt_sigprocmask)
        guard_doubt_mask();
    if (arguments[0] == SYS_rt_sigaction && is_ours_to_answer(arguments))
        return change_action;
    if (arguments[0] == SYS_sigaltstack && is_ours_to_answer(arguments))
        return change_stack;
    return next_syscall();
}

MACHINE_DEFINE_DISPATCHER(syscall, choose_syscall);
