/* Recognises ranks that exchange with their neighbours in a grid, and cuts such a grid into tiles.
 */
#ifndef SITEPROF_CLI_RANK_ORDER_GRID_H
#define SITEPROF_CLI_RANK_ORDER_GRID_H

#include "cli/rank_order/graph.h"

#define GRID_AXES 3

/* Ranks count fastest along the last axis, as MPI_Cart_create numbers them. With fewer than three
 * dimensions, the first extents are 1. */
struct grid {
    uint32_t dimensions; /* 0 if there is no grid */
    uint32_t extents[GRID_AXES];
    bool periodic[GRID_AXES]; /* false for an extent of 2, where it cannot be told */
    double bytes;             /* between neighbours, diagonal ones too */
};

struct grid grid_find(const struct graph *graph);

/* The best placement in tiles of a node's size. Fails for lack of memory. */
int grid_tile(const struct grid *grid, const struct graph *graph, const struct layout *layout,
              uint32_t *placement);

#endif
