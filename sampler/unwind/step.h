/* Moves from one frame's registers to its caller's, by any rules that DWARF can state. */
#ifndef SITEPROF_SAMPLER_UNWIND_STEP_H
#define SITEPROF_SAMPLER_UNWIND_STEP_H

#include "sampler/unwind/cfi.h"
#include "sampler/unwind/memory.h"

struct cursor {
    uintptr_t value[REGISTER_COUNT];
    uint32_t known;      /* a bit for each register */
    bool interrupted;    /* the PC is the next instruction, not a return address */
    bool wanted_unknown; /* a rule needed a register that is not known */
    struct memory memory;
};

bool cursor_read_register(struct cursor *cursor, uint64_t number, uintptr_t *value);

bool step_by_rules(struct cursor *cursor, const struct fde *fde, const struct rules *rules);

#endif
