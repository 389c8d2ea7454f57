/* A function's basic blocks, and the ways from each to the next. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_FLOW_GRAPH_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_FLOW_GRAPH_H

#include "sampler/collector/probes/loops/decoder.h"

/* What the graph needs of the file around the function. */
struct surroundings {
    bool (*read)(const void *file, uint64_t address, void *to, size_t size);

    /* Whether the call of `target` that ends at `return_address` is known never to come back. */
    bool (*never_returns)(const void *file, uint64_t target, uint64_t return_address);
    const void *file;
};

/* Each range is from the first to before the end. */
struct block {
    uint32_t first; /* operations */
    uint32_t end;
    uint32_t first_edge;
    uint32_t end_edge;
};

/* Start from {0}. Block 0 is the entry. A jump out of the function has no edge. */
struct flow_graph {
    operation_list operations;
    VECTOR(struct block) blocks; /* by address */
    VECTOR(uint32_t) edges;      /* the blocks that they lead to */
};

/* Fails for what is no sound code, such as a jump into the middle of an instruction. Release the
 * graph either way. */
int flow_graph_build(struct flow_graph *graph, const struct machine_code *code,
                     const struct surroundings *surroundings);
void flow_graph_release(struct flow_graph *graph);

#endif
