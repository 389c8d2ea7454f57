/* Improves a placement by swapping two ranks at a time, which keeps every node's size. The work is
 * bounded by a count of steps and not by the clock, so the result is always the same. Both fail
 * only for lack of memory. */
#ifndef SITEPROF_CLI_RANK_ORDER_SWAPS_H
#define SITEPROF_CLI_RANK_ORDER_SWAPS_H

#include "cli/rank_order/graph.h"

/* Makes the swaps that lower the bytes between nodes. */
int swaps_lower_bytes(const struct graph *graph, const struct layout *layout, uint32_t *placement);

/* Takes load off the busiest node, for at most `spare_bytes` more between nodes. `loads` is by
 * rank. */
int swaps_even_load(const struct graph *graph, const struct layout *layout, const double *loads,
                    double spare_bytes, uint32_t *placement);

#endif
