#include "cli/rank_order/partition.h"

#include <math.h>
#include <metis.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arena.h"
#include "common/base/order.h"

/* METIS adds weights up in an idx_t, which may have only 32 bits. */
#define WEIGHT_SUM_MAX (1L << 29)
#define LINKS_MAX (1L << 29)

/* Each cut is the best of several tries, as many as this much work allows. */
#define TRIED_LINKS 4e6
#define TRIES_MAX 8

#define NOT_IN_PIECE (-1)

/* The ranks of neighbouring nodes, as a range of `order`. */
struct piece {
    uint32_t first_node;
    uint32_t nodes;
    uint32_t first;
    uint32_t ranks;
};

struct mover {
    idx_t vertex;
    int64_t gain;
};

/* The arrays have room for the whole graph, and hold the piece that is being cut. */
struct cutter {
    const struct graph *graph;
    const struct layout *layout;
    uint32_t *order;
    uint32_t *reordered;
    idx_t *vertex_of; /* by rank */
    idx_t *first;
    idx_t *peers;
    idx_t *weights;
    idx_t *sides;
    struct mover *movers;
};

static double bytes_within(const struct cutter *cutter, const struct piece *piece)
{
    double bytes = 0;

    for (uint32_t i = 0; i < piece->ranks; i++) {
        graph_each_link(link, cutter->graph, cutter->order[piece->first + i])
            bytes += cutter->vertex_of[link->peer] != NOT_IN_PIECE ? link->bytes : 0;
    }
    return bytes;
}

/* Returns the number of links. */
static idx_t load_piece(struct cutter *cutter, const struct piece *piece)
{
    const uint32_t *ranks = cutter->order + piece->first;
    idx_t count = 0;
    double scale;

    for (uint32_t i = 0; i < piece->ranks; i++)
        cutter->vertex_of[ranks[i]] = (idx_t)i;
    scale = WEIGHT_SUM_MAX / fmax(1, bytes_within(cutter, piece));
    for (uint32_t i = 0; i < piece->ranks; i++) {
        cutter->first[i] = count;
        graph_each_link(link, cutter->graph, ranks[i]) {
            if (cutter->vertex_of[link->peer] == NOT_IN_PIECE)
                continue;
            cutter->peers[count] = cutter->vertex_of[link->peer];
            cutter->weights[count++] = 1 + (idx_t)(link->bytes * scale);
        }
    }
    cutter->first[piece->ranks] = count;
    for (uint32_t i = 0; i < piece->ranks; i++)
        cutter->vertex_of[ranks[i]] = NOT_IN_PIECE;
    return count;
}

static int cut_roughly(struct cutter *cutter, idx_t vertices, idx_t wanted, struct error *err)
{
    double links = (double)cutter->graph->first[cutter->graph->ranks];
    real_t shares[] = {(real_t)wanted / (real_t)vertices, 1 - (real_t)wanted / (real_t)vertices};
    idx_t options[METIS_NOPTIONS];
    idx_t constraints = 1;
    idx_t parts = 2;
    idx_t cut;
    int status;

    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    options[METIS_OPTION_NCUTS] = (idx_t)fmax(1, fmin(TRIES_MAX, TRIED_LINKS / links));
    status = METIS_PartGraphRecursive(&vertices, &constraints, cutter->first, cutter->peers, NULL,
                                      NULL, cutter->weights, &parts, shares, NULL, options, &cut,
                                      cutter->sides);
    if (status == METIS_ERROR_MEMORY)
        return error_set(err, RANK_ORDER_NO_MEMORY);
    return status == METIS_OK ? 0 : error_set(err, "METIS failed with error %d", status);
}

static int order_movers(const void *left, const void *right)
{
    const struct mover *a = left;
    const struct mover *b = right;

    return ORDER(b->gain, a->gain) ?: ORDER(a->vertex, b->vertex);
}

static void move_cheapest(struct cutter *cutter, idx_t vertices, idx_t side, idx_t count)
{
    size_t candidates = 0;

    for (idx_t vertex = 0; vertex < vertices; vertex++) {
        int64_t gain = 0;

        if (cutter->sides[vertex] != side)
            continue;
        for (idx_t i = cutter->first[vertex]; i < cutter->first[vertex + 1]; i++)
            gain +=
                cutter->sides[cutter->peers[i]] == side ? -cutter->weights[i] : cutter->weights[i];
        cutter->movers[candidates++] = (struct mover){vertex, gain};
    }
    qsort(cutter->movers, candidates, sizeof *cutter->movers, order_movers);
    for (idx_t i = 0; i < count; i++)
        cutter->sides[cutter->movers[i].vertex] = !side;
}

/* Half of the excess at a time, since each move changes what the next would cost. */
static void make_exact(struct cutter *cutter, idx_t vertices, idx_t wanted)
{
    idx_t excess = -wanted;
    idx_t side;

    for (idx_t vertex = 0; vertex < vertices; vertex++)
        excess += cutter->sides[vertex] == 0;
    side = excess < 0;
    for (excess = excess < 0 ? -excess : excess; excess > 0; excess /= 2)
        move_cheapest(cutter, vertices, side, excess - excess / 2);
}

/* Reorders the piece so that its first `wanted` ranks have few bytes with the rest. */
static int cut_piece(struct cutter *cutter, const struct piece *piece, uint32_t wanted,
                     struct error *err)
{
    uint32_t *ranks = cutter->order + piece->first;
    uint32_t next[] = {0, wanted};

    if (piece->ranks == piece->nodes || load_piece(cutter, piece) == 0)
        return 0;
    if (cut_roughly(cutter, (idx_t)piece->ranks, (idx_t)wanted, err) < 0)
        return -1;
    make_exact(cutter, (idx_t)piece->ranks, (idx_t)wanted);
    for (uint32_t i = 0; i < piece->ranks; i++)
        cutter->reordered[next[cutter->sides[i]]++] = ranks[i];
    memcpy(ranks, cutter->reordered, piece->ranks * sizeof *ranks);
    return 0;
}

static int divide(struct cutter *cutter, struct piece piece, struct error *err)
{
    struct piece left = {piece.first_node, piece.nodes / 2, piece.first, 0};

    if (piece.nodes < 2)
        return 0;
    for (uint32_t i = 0; i < left.nodes; i++)
        left.ranks += cutter->layout->sizes[left.first_node + i];
    if (cut_piece(cutter, &piece, left.ranks, err) < 0 || divide(cutter, left, err) < 0)
        return -1;
    return divide(cutter,
                  (struct piece){piece.first_node + left.nodes, piece.nodes - left.nodes,
                                 piece.first + left.ranks, piece.ranks - left.ranks},
                  err);
}

static bool cutter_allocate(struct cutter *cutter, struct arena *arena)
{
    size_t ranks = cutter->graph->ranks;
    size_t links = cutter->graph->first[ranks];

    return (cutter->order = arena_array(arena, ranks, sizeof *cutter->order))
           && (cutter->reordered = arena_array(arena, ranks, sizeof *cutter->reordered))
           && (cutter->vertex_of = arena_array(arena, ranks, sizeof *cutter->vertex_of))
           && (cutter->first = arena_array(arena, ranks + 1, sizeof *cutter->first))
           && (cutter->peers = arena_array(arena, links, sizeof *cutter->peers))
           && (cutter->weights = arena_array(arena, links, sizeof *cutter->weights))
           && (cutter->sides = arena_array(arena, ranks, sizeof *cutter->sides))
           && (cutter->movers = arena_array(arena, ranks, sizeof *cutter->movers));
}

int partition_graph(const struct graph *graph, const struct layout *layout, uint32_t *placement,
                    struct error *err)
{
    struct cutter cutter = {.graph = graph, .layout = layout};
    struct arena arena = {0};
    int result = -1;

    if (graph->first[graph->ranks] > LINKS_MAX)
        return error_set(err, "more than %ld pairs of ranks communicate", LINKS_MAX / 2);
    if (cutter_allocate(&cutter, &arena)) {
        for (uint32_t rank = 0; rank < graph->ranks; rank++) {
            cutter.order[rank] = rank;
            cutter.vertex_of[rank] = NOT_IN_PIECE;
        }
        result = divide(&cutter, (struct piece){0, layout->nodes, 0, graph->ranks}, err);
        placement_fill(layout, cutter.order, placement);
    } else {
        error_set(err, RANK_ORDER_NO_MEMORY);
    }
    arena_release(&arena);
    return result;
}
