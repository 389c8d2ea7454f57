/* Turns a function's bytes into what the search for loops needs of each instruction. The build
 * takes decoder_zydis.c, or decoder_none.c where there is no Zydis or no x86. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_DECODER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_DECODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/vector.h"
#include "profile.pb-c.h"

#define WORK_KINDS (PROFILE_LOOPS__WORK__OTHER_512 + 1)

enum flow {
    FLOW_ON,     /* to the next instruction */
    FLOW_CALL,   /* of `target`, which is 0 for a pointer */
    FLOW_BRANCH, /* to `target`, or on */
    FLOW_JUMP,
    FLOW_SWITCH, /* by the table at `target` */
    FLOW_END,    /* a return, a trap, or a jump to nobody knows where */
};

struct machine_operation {
    uint64_t target;
    uint32_t offset; /* from the function's start */
    uint16_t cases;  /* of a switch */
    uint8_t flow;
    uint8_t work; /* a ProfileLoops__Work */

    /* Of the general registers but the stack pointer, one bit each. */
    uint16_t writes;
    uint16_t steps; /* those that it adds to or subtracts from */

    bool relative_cases : 1; /* 32-bit distances from the table, and not 64-bit addresses */
    bool is_padding : 1;
    bool is_avx : 1;
    bool sets_frame : 1; /* it makes the frame pointer */
    bool in_frame : 1;   /* it has an operand below that; arguments lie above */
    bool on_array : 1;   /* it has a floating-point or vector operand behind another register */
};

typedef VECTOR(struct machine_operation) operation_list;

struct machine_code {
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* as the file's symbols count */
};

bool decoder_is_built(void);

/* Fails for bytes that are no instructions, and for lack of memory. */
int decoder_list(const struct machine_code *code, operation_list *operations);

/* Whether an instruction begins at that offset, counting from the code's start. */
bool decoder_reaches(const struct machine_code *code, size_t offset);

#endif
