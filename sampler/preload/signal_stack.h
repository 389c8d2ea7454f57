/* The calling thread's two signal stacks. The kernel knows only ours, so that a sample never lands
 * on the program's, which may be small, in use or freed. The program's is kept here, and its
 * handlers are moved to it (delivery.h). */
#ifndef SITEPROF_SAMPLER_PRELOAD_SIGNAL_STACK_H
#define SITEPROF_SAMPLER_PRELOAD_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* A sample needs the kernel's frame and two pages. The rest is for Go's runtime, which takes for
 * its own the stack that the kernel tells it of (go_runtime.h). */
#define SIGNAL_STACK_BYTES (256 * 1024UL)

/* Gives the kernel ours, which begins at `start`. What it had becomes the program's. Fails, and
 * changes nothing, if that is of a kind that only the kernel can keep. */
bool signal_stack_take_over(void *start);

/* Gives the kernel the program's again. Fails if ours is in use. */
bool signal_stack_give_back(void);

/* Whether a stack that the kernel has told of is ours. */
bool signal_stack_is_ours(const stack_t *stack);

/* Its size is 0 if the program has none. */
stack_t signal_stack_of_program(void);

/* Whether `sp` could be in the stack on which the thread began. */
bool signal_stack_is_near_first(uintptr_t sp);

/* As the kernel judges it. */
static inline bool stack_holds(const stack_t *stack, uintptr_t sp)
{
    return sp > (uintptr_t)stack->ss_sp && sp - (uintptr_t)stack->ss_sp <= stack->ss_size;
}

#endif
