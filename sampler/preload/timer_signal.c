#include "sampler/preload/timer_signal.h"

#include "sampler/preload/crash.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/sample.h"
#include "sampler/preload/signal_stack.h"
#include "sampler/preload/thread.h"

void timer_signal_answer(const ucontext_t *context)
{
    /* The signal stack was changed behind libc, so this frame is on the program's memory. */
    if (!signal_stack_is_ours(&context->uc_stack)) {
        thread_leave_unsampled();
        crash_stand_down();
        return;
    }
    if (context->uc_sigmask.__val[0] & FAULT_SIGNAL_BITS)
        kernel_set_mask(GUARD_SAMPLE_MASK);
    sample_take(context, 0);
}
