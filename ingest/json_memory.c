#include "ingest/json_memory.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SPARE_BYTES 32 /* to which the parser's buffer grows for a long number */

static _Thread_local bool ran_out;
static _Thread_local struct arena *arena_in_use;
static void *_Atomic spare;

/* Jansson's parser passes over a character that it has no room for. At a string's end it then
 * overruns its next allocation, so after one failure all fail. At a number's end it aborts, so a
 * number gets the spare. */
static void *allocate(size_t size)
{
    void *memory;

    if (ran_out)
        return NULL;
    memory = arena_in_use ? arena_array(arena_in_use, 1, size) : malloc(size);
    ran_out = !memory;
    if (!memory && !arena_in_use && size == SPARE_BYTES)
        return atomic_exchange(&spare, NULL);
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
    if (!spare)
        free(atomic_exchange(&spare, malloc(SPARE_BYTES)));
}

bool json_memory_ran_out(void)
{
    return ran_out;
}
