/* One frame's registers, as far as they are known. */
#ifndef SITEPROF_SAMPLER_UNWIND_CURSOR_H
#define SITEPROF_SAMPLER_UNWIND_CURSOR_H

#include "sampler/unwind/cfi.h"
#include "sampler/unwind/memory.h"

struct cursor {
    uintptr_t value[REGISTER_COUNT];
    uint64_t known;      /* a bit for each register */
    bool interrupted;    /* the PC is the next instruction, not a return address */
    bool wanted_unknown; /* a rule needed a register that is not known */
    struct memory memory;
};

static inline void cursor_set_register(struct cursor *cursor, unsigned number, uintptr_t value)
{
    cursor->value[number] = value;
    cursor->known |= REGISTER_BIT(number);
}

/* The return address is the caller's PC. It is not the caller's own return address. */
static inline void cursor_return(struct cursor *cursor)
{
    cursor->known &= ~REGISTER_BIT(REGISTER_RETURN);
    cursor_set_register(cursor, REGISTER_PC,
                        machine_return_address(cursor->value[REGISTER_RETURN]));
}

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
