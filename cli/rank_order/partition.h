/* Places any graph with METIS. METIS meets part sizes only roughly, and a node cannot take a rank
 * too many, so the nodes are halved again and again, and each cut is then made exact. */
#ifndef SITEPROF_CLI_RANK_ORDER_PARTITION_H
#define SITEPROF_CLI_RANK_ORDER_PARTITION_H

#include "cli/rank_order/graph.h"

/* The same graph and layout give the same placement. */
int partition_graph(const struct graph *graph, const struct layout *layout, uint32_t *placement,
                    struct error *err);

#endif
