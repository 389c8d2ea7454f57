/* The ways from a stub into the library. A stub calls a gate, and has its `struct stub_word` in the
 * instruction that follows. A gate changes the flags, which no call preserves, and nothing else:
 * a compiler may keep values in any register across a call of a function that it knows. */
#ifndef SITEPROF_SAMPLER_COUNTS_GATES_H
#define SITEPROF_SAMPLER_COUNTS_GATES_H

#include "sampler/counts/groups.h"

struct stub_word {
    uint16_t index; /* in the listing */
    struct size_arguments sizes;
    uint8_t unused;
};

/* What a stub's call of a gate returns to: an instruction that does nothing. */
struct stub_return {
    uint8_t opcode[3];
    struct stub_word word;
} __attribute__((packed));

/* The stack of a gate that has gone on to C. */
struct gate_frame {
    uintptr_t arguments[6];
    uintptr_t other_registers[4];
    const struct stub_return *stub;
    uintptr_t return_address;
    uintptr_t seventh_argument;
};

/* Gates are no functions of C. This one calls loading_follow_loader(). */
extern const char gate_loader[];

/* The gate that counts a call, and those sizes if there are any. */
const void *gate_for_counting(struct size_arguments sizes);

/* Calls loading_prepare(). The analysis knows it by this name. */
void siteprof_patch_at_start(void);

/* Calls `function` from code that must not touch vector registers. One thread at a time. */
void gates_call_saving_vectors(void (*function)(void));

#endif
