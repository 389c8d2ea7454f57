#include "ingest/json_memory.h"

#include <jansson.h>
#include <stdlib.h>

static _Thread_local bool ran_out;

static void *allocate(size_t size)
{
    void *memory = malloc(size);

    ran_out |= !memory;
    return memory;
}

void json_memory_watch(void)
{
    json_set_alloc_funcs(allocate, free);
}

void json_memory_reset(void)
{
    ran_out = false;
}

bool json_memory_ran_out(void)
{
    return ran_out;
}
