#include "common/base/arena.h"

#include <stdlib.h>

#include "common/base/bounds.h"

/* Under a sanitizer each piece is an allocation of its own, so that its bounds are seen. */
#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(bugprone-reserved-identifier, cert-dcl*): clang's
#endif
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#define SHARES_BLOCKS 0
#else
#define SHARES_BLOCKS 1
#endif

#define LARGEST_SHARING_BYTES 4096
#define FIRST_BLOCK_BYTES 1024
#define LARGEST_BLOCK_BYTES 65536

struct arena_block {
    struct arena_block *next;
    double data[];
};

static void *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block;

    if (__builtin_add_overflow(size, sizeof *block, &size) || !(block = calloc(1, size)))
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return block->data;
}

/* The blocks grow, so that a small arena stays small. */
static int make_room(struct arena *arena, size_t size)
{
    size_t grown = lesser(2 * arena->block_size, LARGEST_BLOCK_BYTES);
    size_t block_size = greater(grown, FIRST_BLOCK_BYTES + size);
    char *block = add_block(arena, block_size);

    if (!block)
        return -1;
    arena->block = block;
    arena->block_size = block_size;
    arena->used = 0;
    return 0;
}

void *arena_array(struct arena *arena, size_t count, size_t item_size)
{
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size))
        return NULL;
    if (!SHARES_BLOCKS || size > LARGEST_SHARING_BYTES)
        return add_block(arena, size);
    size = greater(1, (size + sizeof(double) - 1) / sizeof(double)) * sizeof(double);
    if (size > arena->block_size - arena->used && make_room(arena, size) < 0)
        return NULL;
    arena->used += size;
    return arena->block + arena->used - size;
}

void arena_release(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;

        arena->blocks = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
