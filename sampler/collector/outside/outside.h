/* Unwinds a thread of another process, which is neither stopped nor signalled. For a blocked thread
 * Linux tells the SP and PC, and its stack is read where it lies. For a running one a perf event
 * has copied the registers and the top of the stack. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_OUTSIDE_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_OUTSIDE_H

#include "sampler/arch/machine.h"
#include "sampler/collector/outside/remote.h"

struct stack {
    struct place places[LIMIT_STACK_DEPTH]; /* innermost first */
    uintptr_t sps[LIMIT_STACK_DEPTH];       /* each frame's stack pointer */
    uintptr_t pcs[LIMIT_STACK_DEPTH];
    unsigned depth;
    bool whole;
};

/* A thread as it was a short while ago. */
struct stack_copy {
    uintptr_t registers[REGISTER_COUNT];
    const uint8_t *bytes; /* from its SP upwards */
    size_t size;

    /* Where code has been mapped since. What was there before is not known. */
    const struct address_range *remapped;
    size_t remapped_count;
};

/* One serves all processes. */
struct outside;

struct outside *outside_create(struct symbolizer *symbolizer);
void outside_destroy(struct outside *outside);

void outside_unwind(struct outside *outside, struct remote *remote, uintptr_t sp, uintptr_t pc,
                    struct stack *stack);

/* The caller begins the visit, which may serve several copies. */
void outside_unwind_copy(struct outside *outside, struct remote *remote,
                         const struct stack_copy *copy, struct stack *stack);

#endif
