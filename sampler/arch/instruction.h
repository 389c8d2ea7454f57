/* Decodes an instruction as far as it bears on the stack: its length, where control goes, and what
 * it does to the integer registers. Safe in a signal handler, and with any bytes. */
#ifndef SITEPROF_SAMPLER_ARCH_INSTRUCTION_H
#define SITEPROF_SAMPLER_ARCH_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

#include "sampler/arch/machine.h"

enum effect {
    EFFECT_NONE,
    EFFECT_CHANGE, /* target = something else */
    EFFECT_COPY,   /* target = source + amount */
    EFFECT_MASK,   /* target &= amount */
    EFFECT_LOAD,   /* target = the word at SP + amount */
    EFFECT_STORE,  /* the word at SP + amount = source */
    EFFECT_PUSH,   /* of source */
    EFFECT_POP,    /* into target */
    EFFECT_LEAVE,  /* SP = FP, and then a pop into FP */
    EFFECT_JUMP,   /* by amount, from the instruction's end */
    EFFECT_BRANCH, /* likewise, or not at all */
    EFFECT_RETURN,
};

struct instruction {
    enum effect effect;
    uint8_t length;
    uint8_t target; /* registers have DWARF's numbers */
    uint8_t source;
    bool is_pair; /* a load or store does the same with `second` and the next word */
    uint8_t second;
    uintptr_t amount;    /* in two's complement */
    uintptr_t sp_change; /* comes after the effect */
};

/* Fails for a call, an indirect jump, a trap, and whatever else computing code has no need of. */
bool instruction_decode(const uint8_t code[INSTRUCTION_BYTES_MAX], struct instruction *instruction);

#endif
