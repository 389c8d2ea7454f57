#include "cli/rank_order/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A lighter link, as a share of the mean rank's bytes, is a control message and not a halo. */
#define HALO_MIN_SHARE 0.001
#define NEIGHBOURS_MIN_SHARE 0.9

struct search {
    const struct graph *graph;
    double halo_min_bytes;
    struct grid best;
    double best_face_bytes;
};

static uint32_t stride_of(const struct grid *grid, int axis)
{
    uint32_t stride = 1;

    while (++axis < GRID_AXES)
        stride *= grid->extents[axis];
    return stride;
}

static bool has_halo(const struct search *search, uint32_t rank, uint32_t peer)
{
    return graph_bytes_between(search->graph, rank, peer) >= search->halo_min_bytes;
}

/* Returns whether every rank has a halo with its next along the axis, and notes if the last ones
 * all have one with the first. */
static bool check_axis(const struct search *search, struct grid *grid, int axis)
{
    uint32_t extent = grid->extents[axis];
    uint32_t stride = stride_of(grid, axis);

    grid->periodic[axis] = extent > 2;
    for (uint32_t rank = 0; extent > 1 && rank < search->graph->ranks; rank++) {
        if (rank / stride % extent == extent - 1)
            grid->periodic[axis] &= has_halo(search, rank, rank - (extent - 1) * stride);
        else if (!has_halo(search, rank, rank + stride))
            return false;
    }
    return true;
}

/* Along how many axes two ranks are one step apart; 0 if they are further apart along any. */
static int steps_between(const struct grid *grid, uint32_t rank, uint32_t peer)
{
    int steps = 0;

    for (int axis = GRID_AXES - 1; axis >= 0; axis--) {
        uint32_t extent = grid->extents[axis];
        uint32_t apart = (uint32_t)abs((int)(rank % extent) - (int)(peer % extent));

        if (apart > 1 && !(grid->periodic[axis] && apart == extent - 1))
            return 0;
        steps += apart > 0;
        rank /= extent;
        peer /= extent;
    }
    return steps;
}

/* In a grid so small that all ranks are neighbours, diagonals would explain any traffic at all. */
static bool all_are_neighbours(const struct grid *grid)
{
    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (grid->extents[axis] > (grid->periodic[axis] ? 3 : 2))
            return false;
    }
    return true;
}

static void try_grid(struct search *search, struct grid grid)
{
    const struct graph *graph = search->graph;
    double face_bytes = 0;

    for (int axis = 0; axis < GRID_AXES; axis++) {
        if (!check_axis(search, &grid, axis))
            return;
        grid.dimensions += grid.extents[axis] > 1;
    }
    for (uint32_t rank = 0; rank < graph->ranks; rank++) {
        graph_each_link(link, graph, rank) {
            int steps = link->peer > rank ? steps_between(&grid, rank, link->peer) : 0;

            grid.bytes += steps > 0 ? link->bytes : 0;
            face_bytes += steps == 1 ? link->bytes : 0;
        }
    }
    if ((all_are_neighbours(&grid) ? face_bytes : grid.bytes) >= NEIGHBOURS_MIN_SHARE * graph->bytes
        && face_bytes > search->best_face_bytes) {
        search->best = grid;
        search->best_face_bytes = face_bytes;
    }
}

struct grid grid_find(const struct graph *graph)
{
    uint32_t ranks = graph->ranks;
    struct search search = {.graph = graph,
                            .halo_min_bytes = fmax(1, HALO_MIN_SHARE * graph->bytes / ranks)};

    /* Rank 0 has a halo with the rank at each axis's stride. */
    for (uint32_t row = 2; row <= ranks; row++) {
        if (ranks % row != 0 || (row < ranks && !has_halo(&search, 0, row)))
            continue;
        try_grid(&search, (struct grid){.extents = {1, ranks / row, row}});
        for (uint32_t plane = 2 * row; plane < ranks; plane += row) {
            if (ranks % plane == 0 && has_halo(&search, 0, plane))
                try_grid(&search, (struct grid){.extents = {ranks / plane, plane / row, row}});
        }
    }
    return search.best;
}

/* Columns of a fixed cross-section along one axis. Filling nodes along them gives tiles where the
 * sizes divide the grid, and something close where they do not. */
struct columns {
    uint32_t extents[GRID_AXES]; /* the columns' own axis first */
    uint32_t strides[GRID_AXES];
    uint32_t width;
    uint32_t height;
};

static uint32_t *list_column(const struct columns *columns, uint32_t left, uint32_t top,
                             bool backwards, uint32_t *order)
{
    const uint32_t *extents = columns->extents;
    const uint32_t *strides = columns->strides;

    for (uint32_t i = 0; i < extents[0]; i++) {
        uint32_t along = backwards ? extents[0] - 1 - i : i;

        for (uint32_t x = left; x < left + columns->width && x < extents[1]; x++) {
            for (uint32_t y = top; y < top + columns->height && y < extents[2]; y++)
                *order++ = along * strides[0] + x * strides[1] + y * strides[2];
        }
    }
    return order;
}

/* Back and forth, so that a node which takes the ends of two columns is in one piece. */
static void list_columns(const struct columns *columns, uint32_t *order)
{
    bool backwards = false;

    for (uint32_t left = 0; left < columns->extents[1]; left += columns->width) {
        for (uint32_t top = 0; top < columns->extents[2]; top += columns->height) {
            order = list_column(columns, left, top, backwards, order);
            backwards = !backwards;
        }
    }
}

struct tiling {
    const struct graph *graph;
    const struct layout *layout;
    uint32_t *order;
    uint32_t *trial;
    uint32_t *best;
    double best_bytes;
};

static void try_columns(struct tiling *tiling, const struct columns *columns)
{
    double bytes;

    list_columns(columns, tiling->order);
    placement_fill(tiling->layout, tiling->order, tiling->trial);
    bytes = placement_bytes_between_nodes(tiling->graph, tiling->trial);
    if (bytes < tiling->best_bytes) {
        tiling->best_bytes = bytes;
        memcpy(tiling->best, tiling->trial, tiling->graph->ranks * sizeof *tiling->best);
    }
}

static void try_axis(struct tiling *tiling, const struct grid *grid, int axis)
{
    uint32_t size = layout_largest_size(tiling->layout);
    struct columns columns;

    for (int i = 0; i < GRID_AXES; i++) {
        columns.extents[i] = grid->extents[(axis + i) % GRID_AXES];
        columns.strides[i] = stride_of(grid, (axis + i) % GRID_AXES);
    }
    for (columns.width = 1; columns.width <= columns.extents[1]; columns.width++) {
        for (columns.height = 1; columns.height <= columns.extents[2]; columns.height++) {
            if (size % (columns.width * columns.height) == 0)
                try_columns(tiling, &columns);
        }
    }
}

int grid_tile(const struct grid *grid, const struct graph *graph, const struct layout *layout,
              uint32_t *placement)
{
    uint32_t *scratch = calloc(2UL * graph->ranks, sizeof *scratch);
    struct tiling tiling = {graph, layout, scratch, NULL, placement, INFINITY};

    if (!scratch)
        return -1;
    tiling.trial = scratch + graph->ranks;
    for (int axis = GRID_AXES - (int)grid->dimensions; axis < GRID_AXES; axis++)
        try_axis(&tiling, grid, axis);
    free(scratch);
    return 0;
}
