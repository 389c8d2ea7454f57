/* Finds a placement of ranks with few bytes between nodes, and holds it against the usual ones.
 * docs/rank-order.md gives the method. */
#ifndef SITEPROF_CLI_RANK_ORDER_PLAN_H
#define SITEPROF_CLI_RANK_ORDER_PLAN_H

#include "cli/rank_order/grid.h"

struct problem {
    const struct matrix *matrix;
    struct layout layout;
    const uint32_t *present; /* a placement in that layout, or NULL if the run had another */
    const double *loads;     /* by rank; none is negative */
    bool loads_differ;       /* by more than sampling noise */
};

/* In the order of preference, where they are equally good. */
enum method {
    METHOD_PRESENT,
    METHOD_BLOCK,
    METHOD_CYCLIC,
    METHOD_TILES,
    METHOD_PARTITION,
    METHOD_COUNT
};

struct score {
    double between_nodes_bytes;
    double busiest_node_bytes; /* in and out */
    double busiest_node_load;  /* 1 for the largest node full of mean ranks; NAN with no load */
};

struct plan {
    double bytes; /* between different ranks */
    struct grid grid;
    struct score scores[METHOD_COUNT]; /* NAN for a method that does not apply */

    uint32_t *placement; /* never has more bytes between nodes than present, block or cyclic */
    struct score proposed;
    enum method method; /* from which it began */
    bool refined;       /* by swaps for fewer bytes */
    bool load_evened;
};

/* Call plan_release() even if it fails. */
int plan_make(struct plan *plan, const struct problem *problem, struct error *err);
void plan_release(struct plan *plan);

#endif
