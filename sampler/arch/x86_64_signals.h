/* The frame that x86-64 Linux pushes for a signal handler. From low addresses to high:
 *
 *     return address | context | siginfo | vector registers, aligned to 64 bytes
 *
 * The last part has 512 bytes to 11 KiB, by the processor and by what the thread has used. */
#ifndef SITEPROF_SAMPLER_ARCH_X86_64_SIGNALS_H
#define SITEPROF_SAMPLER_ARCH_X86_64_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define RED_ZONE_BYTES 128 /* below the stack pointer, and still the function's own */
#define VECTOR_STATE_ALIGNMENT 64UL
#define VECTOR_STATE_NOTE_AT 464
#define FLAGS_CLEARED_FOR_HANDLER 0x10500 /* resume, direction and trap */

/* As rt_sigaction takes it. */
struct kernel_action {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* In a handler: whether it was entered by the kernel, and not called by another handler. */
#define MACHINE_ENTERED_BY_KERNEL(context) (__builtin_dwarf_cfa() == (void *)(context))

/* The registers from which a function's callers can be found. */
struct machine_caller {
    greg_t pc, sp, bp, bx, r12, r13, r14, r15;
};

__attribute__((always_inline)) static inline void machine_note_caller(struct machine_caller *caller)
{
    __asm__ volatile("lea 0(%%rip), %%rax\n\t"
                     "mov %%rax, 0(%0)\n\t"
                     "mov %%rsp, 8(%0)\n\t"
                     "mov %%rbp, 16(%0)\n\t"
                     "mov %%rbx, 24(%0)\n\t"
                     "mov %%r12, 32(%0)\n\t"
                     "mov %%r13, 40(%0)\n\t"
                     "mov %%r14, 48(%0)\n\t"
                     "mov %%r15, 56(%0)"
                     :
                     : "D"(caller)
                     : "rax", "memory");
}

static inline void machine_context_of_caller(ucontext_t *context,
                                             const struct machine_caller *caller)
{
    context->uc_mcontext = (mcontext_t){.gregs = {[REG_RIP] = caller->pc,
                                                  [REG_RSP] = caller->sp,
                                                  [REG_RBP] = caller->bp,
                                                  [REG_RBX] = caller->bx,
                                                  [REG_R12] = caller->r12,
                                                  [REG_R13] = caller->r13,
                                                  [REG_R14] = caller->r14,
                                                  [REG_R15] = caller->r15}};
}

/* Nothing may unwind through this call, so signals must be blocked. */
static inline void machine_call_on_stack(uintptr_t top, void (*function)(void *), void *argument)
{
    __asm__ volatile("mov %%rsp, %%rbx\n\t"
                     "and $-16, %0\n\t"
                     "mov %0, %%rsp\n\t"
                     "call *%1\n\t"
                     "mov %%rbx, %%rsp"
                     : "+S"(top), "+a"(function), "+D"(argument)
                     :
                     : "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
                       "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
                       "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

static inline uintptr_t machine_sp(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline uintptr_t machine_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline void machine_set_pc(ucontext_t *context, uintptr_t pc)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
}

/* Of the system call from which the thread was returning, if it was. */
static inline long machine_result(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX];
}

static inline size_t machine_vector_state_bytes(const ucontext_t *context)
{
    const struct _fpx_sw_bytes *note =
        (const void *)((const char *)context->uc_mcontext.fpregs + VECTOR_STATE_NOTE_AT);

    return note->magic1 == FP_XSTATE_MAGIC1 ? note->extended_size : sizeof(struct _fpstate);
}

static inline uintptr_t machine_frame_start(const ucontext_t *context)
{
    return (uintptr_t)context - sizeof(void *);
}

/* Where the kernel would have begun this frame on a stack whose free room ends at `top`. */
static inline uintptr_t machine_place_frame(const ucontext_t *context, uintptr_t top)
{
    uintptr_t vectors = (top - machine_vector_state_bytes(context)) & -VECTOR_STATE_ALIGNMENT;

    return vectors - ((uintptr_t)context->uc_mcontext.fpregs - machine_frame_start(context));
}

/* Returns the copy's context. It calls no memcpy, which a sanitizer may have replaced. */
static inline ucontext_t *machine_copy_frame(const ucontext_t *context, uintptr_t start)
{
    uintptr_t from = machine_frame_start(context);
    size_t vectors_at = (uintptr_t)context->uc_mcontext.fpregs - from;
    size_t size = vectors_at + machine_vector_state_bytes(context);
    ucontext_t *copy = (ucontext_t *)(start + sizeof(void *));
    uintptr_t to = start;

    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
    copy->uc_mcontext.fpregs = (fpregset_t)(start + vectors_at);
    return copy;
}

/* Makes the return from `context` the start of a handler whose frame holds `copy`. With no vector
 * state to restore, the kernel gives the fresh one with which every handler starts. */
static inline void machine_return_into_handler(ucontext_t *context, ucontext_t *copy,
                                               const void *handler, int number,
                                               const siginfo_t *info)
{
    greg_t *registers = context->uc_mcontext.gregs;

    registers[REG_RIP] = (greg_t)handler;
    registers[REG_RSP] = (greg_t)machine_frame_start(copy);
    registers[REG_RDI] = number;
    registers[REG_RSI] = (greg_t)copy + ((greg_t)info - (greg_t)context);
    registers[REG_RDX] = (greg_t)copy;
    registers[REG_RAX] = 0;
    registers[REG_EFL] &= ~FLAGS_CLEARED_FOR_HANDLER;
    context->uc_mcontext.fpregs = NULL;
}

/* If the kernel has delivered one signal on top of another, before the first one's handler could
 * run, that handler's context; else NULL. Both handlers must return through one trampoline. */
static inline const ucontext_t *machine_context_beneath(const ucontext_t *context)
{
    const ucontext_t *beneath = (const ucontext_t *)context->uc_mcontext.gregs[REG_RDX];
    const uintptr_t *return_address = (const uintptr_t *)beneath - 1;

    if ((uintptr_t)return_address != machine_sp(context))
        return NULL;
    return *return_address == ((const uintptr_t *)context)[-1] ? beneath : NULL;
}

/* Makes the return from `context` a call of a function that never returns. */
static inline void machine_return_into(ucontext_t *context, void (*function)(void))
{
    uintptr_t aligned = (machine_sp(context) - RED_ZONE_BYTES) & -16UL;

    context->uc_mcontext.gregs[REG_RSP] = (greg_t)(aligned - sizeof(void *));
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)function;
}

/* mov %ds:(%rdx), %rax. No compiler writes that prefix, so a handler can tell this load by it. */
#define MARKED_LOAD 0x028b483e

static inline uint64_t machine_marked_load(const uint64_t *address)
{
    uint64_t value;

    __asm__ volatile(".long %c2" : "=a"(value) : "d"(address), "i"(MARKED_LOAD), "m"(*address));
    return value;
}

/* If that is what has faulted, makes it give 0. */
static inline bool machine_skip_marked_load(ucontext_t *context)
{
    uint32_t instruction;

    __builtin_memcpy(&instruction, (const void *)machine_pc(context), sizeof instruction);
    if (instruction != MARKED_LOAD)
        return false;
    context->uc_mcontext.gregs[REG_RAX] = 0;
    context->uc_mcontext.gregs[REG_RIP] += sizeof instruction;
    return true;
}

#endif
