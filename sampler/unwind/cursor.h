/* One frame's registers, as far as they are known. */
#ifndef SITEPROF_SAMPLER_UNWIND_CURSOR_H
#define SITEPROF_SAMPLER_UNWIND_CURSOR_H

#include "sampler/unwind/cfi.h"
#include "sampler/unwind/memory.h"

struct cursor {
    uintptr_t value[REGISTER_COUNT];
    uint32_t known;      /* a bit for each register */
    bool interrupted;    /* the PC is the next instruction, not a return address */
    bool wanted_unknown; /* a rule needed a register that is not known */
    struct memory memory;
};

static inline bool cursor_read_register(struct cursor *cursor, uint64_t number, uintptr_t *value)
{
    if (number >= REGISTER_COUNT)
        return false;
    *value = cursor->value[number];
    if (cursor->known >> number & 1)
        return true;
    cursor->wanted_unknown = true;
    return false;
}

#endif
