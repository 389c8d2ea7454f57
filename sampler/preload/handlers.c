#include "sampler/preload/handlers.h"

#include <stdatomic.h>

#include "sampler/preload/delivery.h"
#include "sampler/preload/go_runtime.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/next.h"
#include "sampler/unwind/object.h"

/* After 128 different handlers, each signal has one more stub, whose meaning changes. */
#define LASTING_STUBS 128
#define STUBS 192

#define TELLING_FLAGS ((int)(SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND))

LARGE_VARIABLE static struct handler handlers[STUBS];
static _Atomic unsigned claimed;

static uintptr_t (*origin_of_displaced)(uintptr_t pc);
static uintptr_t (*resume_displaced_at)(uintptr_t pc, uintptr_t address);

void handlers_stubs(void) __attribute__((visibility("hidden")));
MACHINE_DEFINE_STUBS(handlers_stubs, STUBS, enter_handler);

static bool is_moved(const struct handler *handler)
{
    return handler->flags & SA_ONSTACK && !handler->is_go;
}

/* The kernel has reset a one-shot action, for a signal that was not the program's. */
static void restore_action(int number, uint8_t place)
{
    struct kernel_action action = {0};

    RAW_SYSCALL(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
    if (action.handler)
        return;
    action.handler = (void *)((char *)handlers_stubs + (size_t)place * MACHINE_STUB_BYTES);
    RAW_SYSCALL(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

/* Returns whether the program's function is to be called from here. */
__attribute__((noinline)) static bool prepare(int number, siginfo_t *info, ucontext_t *context,
                                              uint8_t place)
{
    const struct handler *handler = &handlers[place];
    bool one_shot = handler->flags & SA_RESETHAND;

    if (guard_catch(number, info, context)) {
        if (one_shot)
            restore_action(number, place);
        return false;
    }
    if (one_shot)
        guard_note_handler(number, false);
    guard_doubt_mask();
    return !is_moved(handler) || !delivery_move(handler, number, info, context);
}

void handlers_note_displaced_code(uintptr_t (*origin_of)(uintptr_t pc),
                                  uintptr_t (*resume_at)(uintptr_t pc, uintptr_t address))
{
    resume_displaced_at = resume_at;
    origin_of_displaced = origin_of;
}

bool handlers_watch_signal(int number)
{
    return SIGNAL_BIT(number) & FAULT_SIGNAL_BITS || (number == SIGFPE && origin_of_displaced);
}

static bool is_displaced_fault(int number, const ucontext_t *context)
{
    return origin_of_displaced && handlers_watch_signal(number)
           && origin_of_displaced(machine_pc(context));
}

/* The handler may throw or print a backtrace, and no unwinder of the program knows the code that
 * faulted. If it returns, the instruction's own place may hold part of a jump. */
__attribute__((noinline)) static void call_as_if_in_place(int number, siginfo_t *info,
                                                          ucontext_t *context, uint8_t place)
{
    uintptr_t pc = machine_pc(context);
    uintptr_t origin = origin_of_displaced(pc);

    machine_set_pc(context, origin);
    handlers[place].function(number, info, context);
    machine_set_pc(
        context, machine_pc(context) == origin ? pc : resume_displaced_at(pc, machine_pc(context)));
}

/* It ends in a jump, which leaves no frame of ours. */
__attribute__((used)) static void enter_handler(int number, siginfo_t *info, void *context,
                                                uint8_t place)
{
    bool is_from_kernel = MACHINE_ENTERED_BY_KERNEL(context);

    if (is_from_kernel && !prepare(number, info, context, place))
        return;
    if (is_from_kernel && is_displaced_fault(number, context))
        call_as_if_in_place(number, info, context, place);
    else
        handlers[place].function(number, info, context);
}

static bool are_equal(const struct handler *left, const struct handler *right)
{
    return left->function == right->function && left->mask == right->mask
           && left->flags == right->flags;
}

static unsigned find_place(int number, const struct handler *handler)
{
    unsigned place = claimed;

    for (unsigned i = 0; i < place; i++) {
        if (are_equal(&handlers[i], handler))
            return i;
    }
    while (place < LASTING_STUBS && !atomic_compare_exchange_weak(&claimed, &place, place + 1))
        continue;
    if (place >= LASTING_STUBS)
        place = LASTING_STUBS + (unsigned)number - 1;
    /* The function comes last, so that another thread finds no half of an entry equal. */
    handlers[place].mask = handler->mask;
    handlers[place].flags = handler->flags;
    handlers[place].is_go = handler->is_go;
    atomic_thread_fence(memory_order_release);
    handlers[place].function = handler->function;
    return place;
}

static const struct handler *handler_of_stub(const void *stub)
{
    size_t place = ((uintptr_t)stub - (uintptr_t)handlers_stubs) / MACHINE_STUB_BYTES;

    return place < STUBS ? &handlers[place] : NULL;
}

static bool concerns_us(int number, const struct sigaction *action)
{
    return action_is_function(action) && !object_is_own_code((uintptr_t)action->sa_sigaction)
           && (action->sa_flags & SA_ONSTACK || action->sa_mask.__val[0] & FAULT_SIGNAL_BITS
               || handlers_watch_signal(number));
}

bool handlers_wrap(int number, struct sigaction *action)
{
    struct handler handler;
    size_t place;

    handlers_unwrap(action);
    if (!concerns_us(number, action))
        return false;
    handler = (struct handler){.function = action->sa_sigaction,
                               .mask = action->sa_mask.__val[0] & ~UNBLOCKABLE_SIGNAL_BITS,
                               .flags = action->sa_flags & TELLING_FLAGS,
                               .is_go = go_runtime_owns(action)};
    place = find_place(number, &handler);
    action->sa_sigaction = (void *)((char *)handlers_stubs + place * MACHINE_STUB_BYTES);
    action->sa_flags |= SA_SIGINFO;
    /* No other handler may start on our stack before this one has left it. */
    if (is_moved(&handler))
        action->sa_mask.__val[0] = ~0UL;
    return true;
}

void handlers_unwrap(struct sigaction *action)
{
    const struct handler *handler = handler_of_stub(action->sa_sigaction);

    if (!handler)
        return;
    action->sa_sigaction = handler->function;
    action->sa_mask.__val[0] = handler->mask;
    if (!(handler->flags & SA_SIGINFO))
        action->sa_flags &= ~SA_SIGINFO;
}

void handlers_adopt(int number)
{
    struct sigaction found;
    struct sigaction wrapped;
    struct sigaction replaced;

    if (next()->__sigaction(number, NULL, &found) < 0)
        return;
    wrapped = found;
    if (!handlers_wrap(number, &wrapped) || next()->__sigaction(number, &wrapped, &replaced) < 0)
        return;
    /* Another thread may have set a handler meanwhile. */
    if (replaced.sa_sigaction == found.sa_sigaction)
        guard_note_handler(number, true);
    else
        next()->__sigaction(number, &replaced, NULL);
}
