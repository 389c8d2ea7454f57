/* Reads a process's memory at addresses that may be wrong, without ever faulting. */
#ifndef SITEPROF_SAMPLER_UNWIND_MEMORY_H
#define SITEPROF_SAMPLER_UNWIND_MEMORY_H

#include <errno.h>

#include "sampler/arch/machine.h"

#define MEMORY_PAGE 4096UL

/* What one walk has found readable. It is not kept: stacks of coroutines come and go. */
struct memory {
    uintptr_t page;

    /* If set, the memory is another process's, and all is read through this. */
    bool (*read_foreign)(struct memory *memory, uintptr_t address, void *to, size_t size);
};

#define MEMORY_UNKNOWN ((struct memory){.page = 1})

/* The kernel copies the set in before it looks at the invalid operation, so the error tells
 * whether the address can be read, and nothing changes. */
static inline bool page_is_readable(uintptr_t page)
{
    return page != 0 && RAW_SYSCALL(SYS_rt_sigprocmask, ~0, page, 0, sizeof(uint64_t)) == -EINVAL;
}

static inline bool memory_is_readable(struct memory *memory, uintptr_t address, size_t size)
{
    if (address + size < address)
        return false;
    for (uintptr_t page = address & -MEMORY_PAGE; page < address + size; page += MEMORY_PAGE) {
        if (page != memory->page && !page_is_readable(page))
            return false;
        memory->page = page;
    }
    return true;
}

__attribute__((no_sanitize("address"))) static inline bool
memory_read_word(struct memory *memory, uintptr_t address, uintptr_t *word)
{
    if (address == 0 || address % sizeof *word != 0)
        return false;
    if (memory->read_foreign)
        return memory->read_foreign(memory, address, word, sizeof *word);
    if (!memory_is_readable(memory, address, sizeof *word))
        return false;
    *word = *(const uintptr_t *)address;
    return true;
}

#endif
