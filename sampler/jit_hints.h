/* What the collector has found out about a process's just-in-time compiler, and tells its walker
 * through the segment. All zeros, as in any other process, make a stack end at generated code. */
#ifndef SITEPROF_SAMPLER_JIT_HINTS_H
#define SITEPROF_SAMPLER_JIT_HINTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "sampler/frame.h"

#define JIT_ERA_TAGS ((1U << FRAME_INDEX_BITS) - 1)

struct jit_hints {
    /* Rises before and after each reading of the compiler's lists. A frame in generated code has
     * its tag as index, which tells whether the sample came before an address was used anew. */
    _Atomic uint32_t era;
    _Atomic uint32_t keeps_frame_pointers; /* set after the ranges */
    struct address_range generated;        /* known to be in no file */
    struct address_range interpreter;      /* HotSpot's, whose frames hold their method */
    struct address_range
        builtins; /* V8's file, where code with no unwind data is like generated code */
};

/* For a reader that may look at any moment: until the end is stored, the range is empty. */
static inline void jit_hints_set_range(struct address_range *to, struct address_range range)
{
    to->start = range.start;
    atomic_thread_fence(memory_order_release);
    to->end = range.end;
}

/* 0 stands for a sample whose era is not known. */
static inline uint32_t jit_era_tag(uint32_t era)
{
    return era ? 1 + era % JIT_ERA_TAGS : 0;
}

#endif
