/* A communication matrix as an undirected graph, and placements of its ranks on nodes. */
#ifndef SITEPROF_CLI_RANK_ORDER_GRAPH_H
#define SITEPROF_CLI_RANK_ORDER_GRAPH_H

#include "analysis/sections/traffic/traffic.h"
#include "common/base/error.h"

#define RANK_ORDER_NO_MEMORY "out of memory for a rank order"

struct link {
    uint32_t peer;
    double bytes; /* in both directions */
};

/* Rank r's links are links[first[r]] up to links[first[r + 1]], by peer. What a rank sends to
 * itself is in none. */
struct graph {
    uint32_t ranks;
    size_t *first;
    struct link *links;
    double bytes; /* between different ranks */
};

/* Call graph_release() even if it fails. */
int graph_init(struct graph *graph, const struct matrix *matrix, struct error *err);
void graph_release(struct graph *graph);

double graph_bytes_between(const struct graph *graph, uint32_t rank, uint32_t peer);

#define graph_each_link(link, graph, rank)                                                         \
    for (const struct link *(link) = (graph)->links + (graph)->first[rank];                        \
         (link) < (graph)->links + (graph)->first[(rank) + 1]; (link)++)

/* How many ranks each node takes. None is empty, and together they take all ranks. */
struct layout {
    uint32_t nodes;
    const uint32_t *sizes;
};

uint32_t layout_largest_size(const struct layout *layout);

/* A placement is an array with each rank's node. */
double placement_bytes_between_nodes(const struct graph *graph, const uint32_t *placement);

/* Fills one node after another with the ranks in `order`, or with rising ranks if that is NULL. */
void placement_fill(const struct layout *layout, const uint32_t *order, uint32_t *placement);

/* Deals the ranks out to the nodes in turn, as long as each has room. Fails for lack of memory. */
int placement_deal(const struct layout *layout, uint32_t ranks, uint32_t *placement);

/* A placement by node: node n has ranks[first[n]] up to ranks[first[n + 1]], rising. */
struct roster {
    uint32_t *first;
    uint32_t *ranks;
};

/* Fails for lack of memory. Call roster_release() even then. */
int roster_init(struct roster *roster, const struct layout *layout, uint32_t ranks,
                const uint32_t *placement);
void roster_release(struct roster *roster);

#endif
