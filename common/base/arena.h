/* Memory that is given out piece by piece and freed all at once. */
#ifndef SITEPROF_COMMON_BASE_ARENA_H
#define SITEPROF_COMMON_BASE_ARENA_H

#include <stddef.h>

/* Start from {0}. */
struct arena {
    struct arena_block *blocks;
    char *block; /* the one that small pieces are cut from */
    size_t block_size;
    size_t used;
};

/* Returns zeroed room for `count` items, even for none, or NULL if memory has run out. */
void *arena_array(struct arena *arena, size_t count, size_t item_size);
void arena_release(struct arena *arena);

#endif
