#include "sampler/preload/delivery.h"

#include "sampler/preload/go_runtime.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/signal_stack.h"
#include "sampler/unwind/object.h"

/* A handler's context tells of the program's signal stack, and .NET reads it there. The handler's
 * return would set that stack, but for a flag that makes the kernel pass over it. */
#define UNKNOWN_STACK_FLAG (1 << 30)

#define DELIVERY_FRAMES_BYTES_MAX 1024
#define NESTING_MAX 8

/* The context of a handler whose mask is being set. A jump out of another may leave it stale. */
static THREAD_LOCAL const ucontext_t *volatile unmasking;

static bool is_in_place(const struct handler *handler, const ucontext_t *context)
{
    const stack_t *stack = &context->uc_stack;
    uintptr_t sp = machine_sp(context);

    /* The kernel changed no stacks. */
    if (!stack_holds(stack, (uintptr_t)context) || stack_holds(stack, sp))
        return true;
    if (!(handler->flags & SA_ONSTACK))
        return false;
    if (handler->is_go || !signal_stack_is_ours(stack))
        return true;
    /* It may have interrupted a goroutine, in a thread to which Go would have given a stack. */
    return go_runtime_is_loaded() && signal_stack_of_program().ss_size == 0
           && !signal_stack_is_near_first(sp);
}

/* Returns where the frame is to begin, or 0 if it would overflow the program's signal stack. */
static uintptr_t place_frame(const struct handler *handler, const ucontext_t *context)
{
    stack_t stack = signal_stack_of_program();
    uintptr_t top = machine_sp(context) - RED_ZONE_BYTES;
    bool enters = handler->flags & SA_ONSTACK && stack.ss_size > 0 && !stack_holds(&stack, top);
    bool nested = stack_holds(&stack, machine_sp(context));
    uintptr_t start;

    if (enters)
        top = (uintptr_t)stack.ss_sp + stack.ss_size;
    start = machine_place_frame(context, top);
    return (enters || nested) && !stack_holds(&stack, start) ? 0 : start;
}

/* As the kernel answers a frame that has no room. */
static void force_fault(int number, ucontext_t *context)
{
    siginfo_t info = {.si_signo = SIGSEGV, .si_code = SI_KERNEL};

    if (number == SIGSEGV || context->uc_sigmask.__val[0] & SIGNAL_BIT(SIGSEGV))
        kernel_reset_action(SIGSEGV);
    context->uc_sigmask.__val[0] &= ~SIGNAL_BIT(SIGSEGV);
    kernel_send_to_thread(&info);
}

bool delivery_move(const struct handler *handler, int number, siginfo_t *info, ucontext_t *context)
{
    uint64_t added = handler->mask | (handler->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
    ucontext_t *copy;
    uintptr_t start;

    if (is_in_place(handler, context)) {
        const ucontext_t *outer = unmasking;

        unmasking = context;
        kernel_set_mask(mask_interrupted(context) | added);
        unmasking = outer;
        return false;
    }
    start = place_frame(handler, context);
    if (!start) {
        force_fault(number, context);
        return true;
    }
    /* If that stack is not mapped this faults, and ends the process as the kernel would have. */
    copy = machine_copy_frame(context, start);
    if (signal_stack_is_ours(&context->uc_stack)) {
        copy->uc_stack = signal_stack_of_program();
        copy->uc_stack.ss_flags |= UNKNOWN_STACK_FLAG;
    }
    context->uc_sigmask.__val[0] = mask_for_handler(number, context, added);
    machine_return_into_handler(context, copy, handler->function, number, info);
    return true;
}

static const ucontext_t *context_beneath(const ucontext_t *context)
{
    if (unmasking && object_is_own_code(machine_pc(context))
        && (uintptr_t)unmasking - machine_sp(context) < DELIVERY_FRAMES_BYTES_MAX)
        return unmasking;
    return machine_context_beneath(context);
}

const ucontext_t *delivery_context_at_work(const ucontext_t *context)
{
    for (int i = 0; i < NESTING_MAX; i++) {
        const ucontext_t *beneath = context_beneath(context);

        if (!beneath)
            break;
        context = beneath;
    }
    return context;
}
