/* Finds a flow graph's loops and how they nest, in one depth-first search. The method is that of
 * Wei, Mao, Zou and Chen, "A New Algorithm for Identifying Loops in Decompilation" (2007), which
 * also takes loops with several entries. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_NESTING_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_NESTING_H

#include "sampler/collector/probes/loops/flow_graph.h"

#define NO_BLOCK UINT32_MAX

struct nested_block {
    bool is_head;
    uint32_t head; /* of the innermost loop that holds it, other than its own; or NO_BLOCK */
};

/* One for each block, which the caller frees. NULL for lack of memory, or if the graph is so
 * tangled that it would take too long. */
struct nested_block *nesting_find(const struct flow_graph *graph);

#endif
