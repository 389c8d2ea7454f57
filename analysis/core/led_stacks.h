/* The stacks of each leader and its followers on a node, added up. A node's ranks mostly have the
 * same stacks, so what is kept for them all is worked out from these sums. */
#ifndef SITEPROF_ANALYSIS_CORE_LED_STACKS_H
#define SITEPROF_ANALYSIS_CORE_LED_STACKS_H

#include "analysis/core/records.h"

struct stack_sum {
    uint32_t call;    /* the innermost */
    uint64_t cpu_us;  /* these two are of all threads, as measured */
    uint64_t wall_us; /* on a CPU and blocked */
    uint64_t rank_us; /* what counts of that as the ranks' time */
};

struct led_stacks {
    const struct process_record *leader;
    const struct stack_sum *sums;
    size_t count;
};

/* Fills in the digestion's leaders, all but plumbing, from `arena`. Fails for lack of memory. */
int led_stacks_list(struct node_digestion *digestion, const struct known_function *functions,
                    struct arena *arena);

#endif
