/* Hides our signal stack from the program. A stack that the program sets takes its place, unless it
 * is too small to hold our handler. */
#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/thread.h"

#define HANDLER_STACK_BYTES 3072

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct thread *thread = thread_self();
    stack_t wanted;
    stack_t previous;
    stack_t ours;
    uint64_t mask;
    int result;

    if (!thread)
        return next()->sigaltstack(stack, old);
    ours = thread_signal_stack(thread);
    wanted = stack ? *stack : thread->program_stack;
    mask = kernel_change_mask(SIG_BLOCK, SAMPLE_SIGNAL_BIT);
    result = next()->sigaltstack(stack, &previous);
    if (result == 0 && old)
        *old = previous.ss_sp == ours.ss_sp ? thread->program_stack : previous;
    if (wanted.ss_flags & SS_DISABLE)
        wanted = (stack_t){.ss_flags = SS_DISABLE};
    if (result == 0 && stack && wanted.ss_size < SIGNAL_FRAME_BYTES + HANDLER_STACK_BYTES) {
        thread->program_stack = wanted;
        RAW_SYSCALL(SYS_sigaltstack, &ours, NULL);
    }
    kernel_set_mask(mask);
    return result;
}
