/* Unwinds a blocked thread from outside, with libunwind. The thread is neither stopped nor
 * signalled: Linux tells its SP and PC, and its stack is copied. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_OUTSIDE_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_OUTSIDE_H

#include "sampler/collector/outside/remote.h"

struct stack {
    struct place places[LIMIT_STACK_DEPTH]; /* innermost first */
    unsigned depth;
    bool whole;
};

struct outside;

struct outside *outside_create(struct symbolizer *symbolizer, struct remote *remote);
void outside_destroy(struct outside *outside);

void outside_unwind(struct outside *outside, uintptr_t sp, uintptr_t pc, struct stack *stack);

#endif
