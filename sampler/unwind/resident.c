#include "sampler/unwind/resident.h"

#include <stdatomic.h>

#include "sampler/unwind/memory.h"

#define REMEMBERED_PAGES 256
#define LOOKUPS_PER_AGE 512

/* A page's address, with the age in which it was found readable in the low bits. */
LARGE_VARIABLE static _Atomic uintptr_t remembered[REMEMBERED_PAGES];
static _Atomic uint32_t lookups;

void resident_note_lookup(void)
{
    atomic_fetch_add_explicit(&lookups, 1, memory_order_relaxed);
}

void resident_forget(void)
{
    lookups += LOOKUPS_PER_AGE;
}

bool resident_check(const void *at, size_t size)
{
    uintptr_t age = lookups / LOOKUPS_PER_AGE % MEMORY_PAGE;
    uintptr_t end = (uintptr_t)at + size;

    for (uintptr_t page = (uintptr_t)at & -MEMORY_PAGE; page < end; page += MEMORY_PAGE) {
        _Atomic uintptr_t *place = &remembered[page / MEMORY_PAGE % REMEMBERED_PAGES];

        if (atomic_load_explicit(place, memory_order_relaxed) == (page | age))
            continue;
        if (!page_is_readable(page))
            return false;
        atomic_store_explicit(place, page | age, memory_order_relaxed);
    }
    return true;
}
