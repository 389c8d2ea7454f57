#include "cli/rank_order/graph.h"

#include <stdlib.h>

#include "common/base/order.h"

static int order_links(const void *left, const void *right)
{
    return ORDER(((const struct link *)left)->peer, ((const struct link *)right)->peer);
}

static bool makes_link(const struct rank_pair *pair)
{
    return pair->from != pair->to && pair->bytes > 0;
}

/* Lists each pair under both of its ranks. */
static void scatter_pairs(struct graph *graph, const struct matrix *matrix)
{
    const struct rank_pair *end = matrix->pairs + matrix->pair_count;

    for (const struct rank_pair *pair = matrix->pairs; pair < end; pair++) {
        graph->first[pair->from] += makes_link(pair);
        graph->first[pair->to] += makes_link(pair);
    }
    for (uint32_t rank = 1; rank <= graph->ranks; rank++)
        graph->first[rank] += graph->first[rank - 1];
    for (const struct rank_pair *pair = matrix->pairs; pair < end; pair++) {
        if (!makes_link(pair))
            continue;
        graph->links[--graph->first[pair->from]] = (struct link){pair->to, (double)pair->bytes};
        graph->links[--graph->first[pair->to]] = (struct link){pair->from, (double)pair->bytes};
        graph->bytes += (double)pair->bytes;
    }
}

static void join_directions(struct graph *graph)
{
    size_t kept = 0;

    for (uint32_t rank = 0; rank < graph->ranks; rank++) {
        size_t from = graph->first[rank];
        size_t to = graph->first[rank + 1];

        qsort(graph->links + from, to - from, sizeof *graph->links, order_links);
        graph->first[rank] = kept;
        for (size_t i = from; i < to; i++) {
            if (i > from && graph->links[kept - 1].peer == graph->links[i].peer)
                graph->links[kept - 1].bytes += graph->links[i].bytes;
            else
                graph->links[kept++] = graph->links[i];
        }
    }
    graph->first[graph->ranks] = kept;
}

int graph_init(struct graph *graph, const struct matrix *matrix, struct error *err)
{
    *graph = (struct graph){
        .ranks = matrix->ranks,
        .first = calloc(matrix->ranks + 1UL, sizeof *graph->first),
        .links = calloc(2 * matrix->pair_count + 1, sizeof *graph->links),
    };
    if (!graph->first || !graph->links)
        return error_set(err, RANK_ORDER_NO_MEMORY);
    if (matrix->pair_count > 0)
        scatter_pairs(graph, matrix);
    join_directions(graph);
    return 0;
}

void graph_release(struct graph *graph)
{
    free(graph->first);
    free(graph->links);
}

double graph_bytes_between(const struct graph *graph, uint32_t rank, uint32_t peer)
{
    const struct link *link =
        bsearch(&(struct link){.peer = peer}, graph->links + graph->first[rank],
                graph->first[rank + 1] - graph->first[rank], sizeof *link, order_links);

    return link ? link->bytes : 0;
}

uint32_t layout_largest_size(const struct layout *layout)
{
    uint32_t largest = 1;

    for (uint32_t node = 0; node < layout->nodes; node++)
        largest = layout->sizes[node] > largest ? layout->sizes[node] : largest;
    return largest;
}

double placement_bytes_between_nodes(const struct graph *graph, const uint32_t *placement)
{
    double bytes = 0;

    for (uint32_t rank = 0; rank < graph->ranks; rank++) {
        graph_each_link(link, graph, rank) {
            if (link->peer > rank && placement[link->peer] != placement[rank])
                bytes += link->bytes;
        }
    }
    return bytes;
}

void placement_fill(const struct layout *layout, const uint32_t *order, uint32_t *placement)
{
    uint32_t next = 0;

    for (uint32_t node = 0; node < layout->nodes; node++) {
        for (uint32_t i = 0; i < layout->sizes[node]; i++, next++)
            placement[order ? order[next] : next] = node;
    }
}

int placement_deal(const struct layout *layout, uint32_t ranks, uint32_t *placement)
{
    uint32_t *open = calloc(layout->nodes, sizeof *open);
    uint32_t open_count = layout->nodes;
    uint32_t rank = 0;

    if (!open)
        return -1;
    for (uint32_t node = 0; node < layout->nodes; node++)
        open[node] = node;
    for (uint32_t dealt = 1; rank < ranks; dealt++) {
        uint32_t still_open = 0;

        for (uint32_t i = 0; i < open_count; i++) {
            placement[rank++] = open[i];
            if (layout->sizes[open[i]] > dealt)
                open[still_open++] = open[i];
        }
        open_count = still_open;
    }
    free(open);
    return 0;
}

int roster_init(struct roster *roster, const struct layout *layout, uint32_t ranks,
                const uint32_t *placement)
{
    uint32_t end = 0;

    roster->first = calloc(layout->nodes + 1UL, sizeof *roster->first);
    roster->ranks = calloc(ranks, sizeof *roster->ranks);
    if (!roster->first || !roster->ranks)
        return -1;
    for (uint32_t node = 0; node < layout->nodes; node++)
        roster->first[node] = end += layout->sizes[node];
    roster->first[layout->nodes] = end;
    for (uint32_t rank = ranks; rank-- > 0;)
        roster->ranks[--roster->first[placement[rank]]] = rank;
    return 0;
}

void roster_release(struct roster *roster)
{
    free(roster->first);
    free(roster->ranks);
}
