#include "ingest/json_memory.h"

#include <jansson.h>
#include <stdlib.h>

static _Thread_local bool ran_out;
static _Thread_local struct arena *arena_in_use;

static void *allocate(size_t size)
{
    void *memory = arena_in_use ? arena_array(arena_in_use, 1, size) : malloc(size);

    ran_out |= !memory;
    return memory;
}

static void give_back(void *memory)
{
    if (!arena_in_use)
        free(memory);
}

void json_memory_watch(void)
{
    json_set_alloc_funcs(allocate, give_back);
}

void json_memory_use_arena(struct arena *arena)
{
    arena_in_use = arena;
}

void json_memory_reset(void)
{
    ran_out = false;
}

bool json_memory_ran_out(void)
{
    return ran_out;
}
