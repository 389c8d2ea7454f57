#include "sampler/preload/altstack.h"

#include <errno.h>

#include "sampler/preload/crash.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/signal_stack.h"
#include "sampler/preload/thread.h"

/* For the length of the call the kernel has the program's stack, so that the answer and any error
 * are its own. The exception is a call from that stack itself, which could not be undone. */
static int change_for_real(stack_setter *set, const stack_t *stack, stack_t *old, void *ours)
{
    uint64_t mask = kernel_block_all();
    int result;

    signal_stack_give_back();
    result = set(stack, old);
    if (!signal_stack_take_over(ours)) {
        thread_leave_unsampled();
        crash_stand_down();
    }
    kernel_set_mask(mask);
    return result;
}

static int answer_from_stack(const stack_t *stack, stack_t *old)
{
    if (stack) {
        errno = EPERM;
        return -1;
    }
    if (old) {
        *old = signal_stack_of_program();
        old->ss_flags |= SS_ONSTACK;
    }
    return 0;
}

/* No sample comes to a child of vfork, whose memory is its parent's, or to a confined process. */
static int change_unsampled(stack_setter *set, const stack_t *stack, stack_t *old)
{
    int result = set(stack, old);

    if (result == 0 && old && signal_stack_is_ours(old))
        *old = signal_stack_of_program();
    return result;
}

static bool is_on_stack_of_program(void)
{
    stack_t programs = signal_stack_of_program();

    return stack_holds(&programs, (uintptr_t)__builtin_frame_address(0));
}

int altstack_change(stack_setter *set, const stack_t *stack, stack_t *old)
{
    stack_t present = {.ss_flags = SS_DISABLE};

    if (!process.active)
        return set(stack, old);
    RAW_SYSCALL(SYS_sigaltstack, NULL, &present);
    if (!signal_stack_is_ours(&present)) {
        if (stack && !(stack->ss_flags & SS_DISABLE))
            crash_stand_down();
        return set(stack, old);
    }
    if (is_on_stack_of_program())
        return answer_from_stack(stack, old);
    if (!process_is_sampled() || present.ss_flags & SS_ONSTACK)
        return change_unsampled(set, stack, old);
    return change_for_real(set, stack, old, present.ss_sp);
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    return altstack_change(next()->sigaltstack, stack, old);
}
