#include "sampler/preload/signal_stack.h"

#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"

/* The kernel forgets such a stack while any handler runs, even one that we never see. */
#define AUTODISARM (1U << 31)

#define STACK_BYTES_MAX (16UL << 30)

static THREAD_LOCAL void *ours;
static THREAD_LOCAL stack_t programs;
static THREAD_LOCAL uintptr_t first_sp;

bool signal_stack_take_over(void *start)
{
    stack_t stack = {.ss_sp = start, .ss_size = SIGNAL_STACK_BYTES};
    stack_t found = {.ss_flags = SS_DISABLE};

    ours = start;
    if (!first_sp)
        first_sp = (uintptr_t)__builtin_frame_address(0);
    if (RAW_SYSCALL(SYS_sigaltstack, &stack, &found) < 0)
        return false;
    if (!signal_stack_is_ours(&found))
        programs = found;
    if (found.ss_size == 0 || !((unsigned)found.ss_flags & AUTODISARM))
        return true;
    signal_stack_give_back();
    return false;
}

bool signal_stack_give_back(void)
{
    stack_t present = {.ss_flags = SS_DISABLE};

    RAW_SYSCALL(SYS_sigaltstack, NULL, &present);
    return !signal_stack_is_ours(&present) || RAW_SYSCALL(SYS_sigaltstack, &programs, NULL) == 0;
}

bool signal_stack_is_ours(const stack_t *stack)
{
    return ours && stack->ss_sp == ours;
}

stack_t signal_stack_of_program(void)
{
    return programs;
}

bool signal_stack_is_near_first(uintptr_t sp)
{
    return sp - (first_sp - STACK_BYTES_MAX) < 2 * STACK_BYTES_MAX;
}
