/* Reads a process's heap area, trusting none of it, and finds the calls of its stacks. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_HEAP_READER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_HEAP_READER_H

#include "sampler/collector/core/watch.h"

/* These are as ProfileHeap has them, but hold no pointer, and so may be copied into the state. */
struct stack_figures {
    uint32_t call;
    bool early;
    uint64_t peak_bytes;
    uint64_t peak_variance_kib2;
    uint64_t end_bytes;
    uint64_t growth_bytes_per_s;
};

struct heap_figures {
    uint64_t slice_count;
    uint64_t longest_interval_bytes;
    uint64_t peak_us;
    uint64_t slice_us;
    uint64_t slice_kib[LIMIT_HEAP_SLICES];
    uint64_t stack_count;
    struct stack_figures stacks[];
};

static inline size_t heap_figures_size(const struct heap_figures *figures)
{
    return sizeof *figures + figures->stack_count * sizeof *figures->stacks;
}

/* The stacks beyond the `most` largest are given as one. The caller frees the result, which is NULL
 * if the area cannot be read. */
struct heap_figures *heap_read(struct collector *collector, struct watch *watch, size_t most);

#endif
