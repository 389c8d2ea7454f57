#include "tests/e2e/rank_order/simulated_matrix.h"

#include <stdlib.h>

#include "common/base/order.h"

#define OFFSETS 27

static uint32_t draw_below(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 33) % bound;
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);

    if (!memory)
        abort();
    return memory;
}

static int order_pairs(const void *left, const void *right)
{
    const struct rank_pair *a = left;
    const struct rank_pair *b = right;

    return ORDER(a->from, b->from) ?: ORDER(a->to, b->to);
}

static void sort_and_fold(struct matrix *matrix)
{
    struct rank_pair *pairs = matrix->pairs;
    size_t kept = 0;

    qsort(pairs, matrix->pair_count, sizeof *pairs, order_pairs);
    for (size_t i = 0; i < matrix->pair_count; i++) {
        if (kept > 0 && order_pairs(&pairs[kept - 1], &pairs[i]) == 0)
            pairs[kept - 1].bytes += pairs[i].bytes;
        else
            pairs[kept++] = pairs[i];
    }
    matrix->pair_count = kept;
}

/* `offset` holds a step of -1, 0 or 1 for each axis. Returns the bytes that go there, or 0. */
static uint64_t find_neighbour(const struct stencil *stencil, uint32_t cell, int offset,
                               uint32_t *neighbour)
{
    uint32_t stride = 1;
    int steps = 0;

    *neighbour = 0;
    for (int axis = 2; axis >= 0; axis--, offset /= 3) {
        int extent = (int)stencil->extents[axis];
        int at = (int)(cell / stride) % extent + offset % 3 - 1;

        if ((at < 0 || at == extent) && !stencil->periodic[axis])
            return 0;
        steps += offset % 3 != 1;
        *neighbour += (uint32_t)((at + extent) % extent) * stride;
        stride *= (uint32_t)extent;
    }
    if (steps > 1)
        return stencil->diagonals ? FACE_BYTES / 100 : 0;
    return steps == 1 ? FACE_BYTES : 0;
}

static uint32_t *number_cells(uint32_t cells, uint64_t seed)
{
    uint32_t *ranks = allocate(cells, sizeof *ranks);
    bool shuffled = seed != 0;

    for (uint32_t cell = 0; cell < cells; cell++) {
        uint32_t other = shuffled ? draw_below(&seed, cell + 1) : cell;

        ranks[cell] = ranks[other];
        ranks[other] = cell;
    }
    return ranks;
}

struct matrix simulated_stencil(const struct stencil *stencil)
{
    uint32_t cells = stencil->extents[0] * stencil->extents[1] * stencil->extents[2];
    struct matrix matrix = {cells, .pairs = allocate(cells, OFFSETS * sizeof *matrix.pairs)};
    uint32_t *ranks = number_cells(cells, stencil->shuffle_seed);

    for (uint32_t cell = 0; cell < cells; cell++) {
        for (int offset = 0; offset < OFFSETS; offset++) {
            uint32_t neighbour;
            uint64_t bytes = find_neighbour(stencil, cell, offset, &neighbour);

            if (bytes > 0)
                matrix.pairs[matrix.pair_count++] =
                    (struct rank_pair){ranks[cell], ranks[neighbour], bytes, 1};
        }
    }
    free(ranks);
    sort_and_fold(&matrix);
    return matrix;
}

struct matrix simulated_random_matrix(uint32_t ranks, uint32_t peers, uint64_t seed)
{
    struct matrix matrix = {ranks, .pairs = allocate((size_t)ranks * peers, sizeof *matrix.pairs)};

    for (size_t i = 0; i < (size_t)ranks * peers; i++) {
        uint32_t peer = draw_below(&seed, ranks);

        matrix.pairs[matrix.pair_count++] =
            (struct rank_pair){(uint32_t)(i / peers), peer, draw_below(&seed, FACE_BYTES), 1};
    }
    sort_and_fold(&matrix);
    return matrix;
}
