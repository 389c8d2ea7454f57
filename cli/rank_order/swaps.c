#include "cli/rank_order/swaps.h"

#include <math.h>
#include <stdlib.h>

#define STEPS_MAX 500000000LL /* a step looks at one link, or at one pair of ranks */
#define STEPS_PER_SEARCH 8
#define NO_NODE UINT32_MAX

struct swapper {
    const struct graph *graph;
    const struct layout *layout;
    uint32_t *placement;
    struct roster roster;
    double *gains;        /* by place in the roster: bytes saved if that rank alone moved */
    double *node_figures; /* by node, for the caller's use */
    long long steps_left;
};

/* Two places in the roster. */
struct swap {
    uint32_t one;
    uint32_t other;
    double gain;
};

static int swapper_init(struct swapper *swapper, const struct graph *graph,
                        const struct layout *layout, uint32_t *placement)
{
    *swapper = (struct swapper){
        .graph = graph,
        .layout = layout,
        .placement = placement,
        .gains = calloc(graph->ranks, sizeof *swapper->gains),
        .node_figures = calloc(layout->nodes, sizeof *swapper->node_figures),
        .steps_left = STEPS_MAX,
    };
    if (!swapper->gains || !swapper->node_figures)
        return -1;
    return roster_init(&swapper->roster, layout, graph->ranks, placement);
}

static void swapper_release(struct swapper *swapper)
{
    roster_release(&swapper->roster);
    free(swapper->gains);
    free(swapper->node_figures);
}

/* Returns the greatest gain. */
static double weigh_moves(struct swapper *swapper, uint32_t from, uint32_t to)
{
    const struct roster *roster = &swapper->roster;
    double greatest = -INFINITY;

    for (uint32_t place = roster->first[from]; place < roster->first[from + 1]; place++) {
        double gain = 0;

        graph_each_link(link, swapper->graph, roster->ranks[place]) {
            uint32_t node = swapper->placement[link->peer];

            gain += link->bytes * ((node == to) - (node == from));
            swapper->steps_left--;
        }
        swapper->gains[place] = gain;
        greatest = fmax(greatest, gain);
    }
    return greatest;
}

/* The link between the two stays between nodes, though each one's gain counted it. */
static struct swap weigh_swap(struct swapper *swapper, uint32_t one, uint32_t other)
{
    const uint32_t *ranks = swapper->roster.ranks;
    double shared = graph_bytes_between(swapper->graph, ranks[one], ranks[other]);

    swapper->steps_left -= STEPS_PER_SEARCH;
    return (struct swap){one, other, swapper->gains[one] + swapper->gains[other] - 2 * shared};
}

static void make_swap(struct swapper *swapper, struct swap swap)
{
    uint32_t *ranks = swapper->roster.ranks;
    uint32_t one = ranks[swap.one];
    uint32_t other = ranks[swap.other];
    uint32_t node = swapper->placement[one];

    swapper->placement[one] = swapper->placement[other];
    swapper->placement[other] = node;
    ranks[swap.one] = other;
    ranks[swap.other] = one;
}

/* Makes the best swap between two nodes, if any saves bytes. */
static bool swap_for_bytes(struct swapper *swapper, uint32_t node, uint32_t peer)
{
    const uint32_t *first = swapper->roster.first;
    double peers_greatest = weigh_moves(swapper, peer, node);
    struct swap best = {0};

    weigh_moves(swapper, node, peer);
    for (uint32_t one = first[node]; one < first[node + 1] && swapper->steps_left > 0; one++) {
        if (swapper->gains[one] + peers_greatest <= best.gain)
            continue;
        for (uint32_t other = first[peer]; other < first[peer + 1]; other++) {
            struct swap swap = weigh_swap(swapper, one, other);

            best = swap.gain > best.gain ? swap : best;
        }
    }
    if (best.gain > 0)
        make_swap(swapper, best);
    return best.gain > 0;
}

/* Marks the nodes with which one has links, in node_figures. */
static void mark_neighbours(struct swapper *swapper, uint32_t node)
{
    const struct roster *roster = &swapper->roster;

    for (uint32_t place = roster->first[node]; place < roster->first[node + 1]; place++) {
        graph_each_link(link, swapper->graph, roster->ranks[place])
            swapper->node_figures[swapper->placement[link->peer]] = node + 1;
    }
    swapper->steps_left -= swapper->layout->nodes;
}

static bool sweep_for_bytes(struct swapper *swapper)
{
    uint32_t nodes = swapper->layout->nodes;
    bool improved = false;

    for (uint32_t node = 0; node < nodes && swapper->steps_left > 0; node++) {
        mark_neighbours(swapper, node);
        for (uint32_t peer = node + 1; peer < nodes; peer++) {
            while (swapper->node_figures[peer] == node + 1 && swapper->steps_left > 0
                   && swap_for_bytes(swapper, node, peer))
                improved = true;
        }
    }
    return improved;
}

int swaps_lower_bytes(const struct graph *graph, const struct layout *layout, uint32_t *placement)
{
    struct swapper swapper;
    int result = swapper_init(&swapper, graph, layout, placement);

    while (result == 0 && sweep_for_bytes(&swapper))
        continue;
    swapper_release(&swapper);
    return result;
}

/* The search for the swap that relieves the busiest node most cheaply. The nodes' loads are in the
 * swapper's node_figures. */
struct relief {
    const double *loads;
    double spare_bytes;
    uint32_t busiest;
    struct swap best;
    double best_price; /* in bytes for each unit of load */
};

static uint32_t lighter(const double *node_loads, uint32_t node, uint32_t other)
{
    return node == NO_NODE || node_loads[other] < node_loads[node] ? other : node;
}

static uint32_t lightest_neighbour(const struct swapper *swapper, uint32_t node)
{
    const struct roster *roster = &swapper->roster;
    uint32_t lightest = NO_NODE;

    for (uint32_t place = roster->first[node]; place < roster->first[node + 1]; place++) {
        graph_each_link(link, swapper->graph, roster->ranks[place])
            lightest = lighter(swapper->node_figures, lightest, swapper->placement[link->peer]);
    }
    return lightest;
}

static void seek_relief(struct swapper *swapper, struct relief *relief, uint32_t peer)
{
    const struct roster *roster = &swapper->roster;
    uint32_t node = relief->busiest;
    double gap;

    if (peer == NO_NODE || peer == node)
        return;
    gap = swapper->node_figures[node] - swapper->node_figures[peer];
    weigh_moves(swapper, node, peer);
    weigh_moves(swapper, peer, node);
    for (uint32_t one = roster->first[node];
         one < roster->first[node + 1] && swapper->steps_left > 0; one++) {
        for (uint32_t other = roster->first[peer]; other < roster->first[peer + 1]; other++) {
            double moved = relief->loads[roster->ranks[one]] - relief->loads[roster->ranks[other]];
            double lowered = fmin(moved, gap - moved); /* the greater of the two nodes' loads */
            struct swap swap = weigh_swap(swapper, one, other);
            double price = (1 + fmax(0, -swap.gain)) / lowered;

            if (lowered > 0 && -swap.gain <= relief->spare_bytes && price < relief->best_price) {
                relief->best = swap;
                relief->best_price = price;
            }
        }
    }
}

static bool relieve_busiest(struct swapper *swapper, struct relief *relief)
{
    double *node_loads = swapper->node_figures;
    const uint32_t *ranks = swapper->roster.ranks;
    uint32_t lightest = NO_NODE;
    double moved;

    for (uint32_t node = 0; node < swapper->layout->nodes; node++) {
        lightest = lighter(node_loads, lightest, node);
        relief->busiest = node_loads[node] > node_loads[relief->busiest] ? node : relief->busiest;
    }
    swapper->steps_left -= swapper->layout->nodes;
    relief->best_price = INFINITY;
    seek_relief(swapper, relief, lightest);
    seek_relief(swapper, relief, lightest_neighbour(swapper, relief->busiest));
    if (isinf(relief->best_price))
        return false;
    moved = relief->loads[ranks[relief->best.one]] - relief->loads[ranks[relief->best.other]];
    node_loads[relief->busiest] -= moved;
    node_loads[swapper->placement[ranks[relief->best.other]]] += moved;
    relief->spare_bytes += relief->best.gain;
    make_swap(swapper, relief->best);
    return true;
}

int swaps_even_load(const struct graph *graph, const struct layout *layout, const double *loads,
                    double spare_bytes, uint32_t *placement)
{
    struct relief relief = {.loads = loads, .spare_bytes = spare_bytes};
    struct swapper swapper;
    int result = swapper_init(&swapper, graph, layout, placement);

    for (uint32_t rank = 0; result == 0 && rank < graph->ranks; rank++)
        swapper.node_figures[placement[rank]] += loads[rank];
    while (result == 0 && swapper.steps_left > 0 && relieve_busiest(&swapper, &relief))
        continue;
    swapper_release(&swapper);
    return result;
}
