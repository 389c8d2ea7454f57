#include "common/base/arena.h"

#include <stdlib.h>

/* Each piece is an allocation of its own, so that sanitizers see its bounds. */
struct arena_piece {
    struct arena_piece *next;
    double data[];
};

void *arena_array(struct arena *arena, size_t count, size_t item_size)
{
    struct arena_piece *piece;
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size)
        || __builtin_add_overflow(size, sizeof *piece, &size))
        return NULL;
    piece = calloc(1, size);
    if (!piece)
        return NULL;
    piece->next = arena->pieces;
    arena->pieces = piece;
    return piece->data;
}

void arena_release(struct arena *arena)
{
    while (arena->pieces) {
        struct arena_piece *piece = arena->pieces;

        arena->pieces = piece->next;
        free(piece);
    }
}
