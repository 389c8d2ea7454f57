/* The stack of an allocation, cut down to what can name its caller. */
#ifndef SITEPROF_SAMPLER_HEAP_STACKS_H
#define SITEPROF_SAMPLER_HEAP_STACKS_H

#include "sampler/heap_area.h"

struct heap_stack {
    uint32_t depth;               /* 0 if it is not known */
    uint64_t frames[HEAP_FRAMES]; /* innermost first */
};

/* The calling thread's. */
void stack_take(struct heap_stack *stack);

#endif
