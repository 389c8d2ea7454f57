/* Decodes any instruction of x86-64 as far as moving it elsewhere needs: its length, where control
 * goes, and which address it names relative to its own. */
#ifndef SITEPROF_SAMPLER_COUNTS_OPERATION_H
#define SITEPROF_SAMPLER_COUNTS_OPERATION_H

#include "sampler/unwind/reader.h"

enum flow {
    FLOW_ON,
    FLOW_PINNED, /* it must run where it is, as a trap, a system call or an indirect call must */
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_CALL_BY_SLOT,  /* to the address that `target` holds */
    FLOW_LEAVE,         /* a return, or a jump through a slot or a table of methods */
    FLOW_COMPUTED_JUMP, /* which may lead anywhere in the function */
};

struct code_operation {
    enum flow flow;
    uint8_t length;
    uint8_t condition;   /* of a branch, as its opcode's low bits */
    uint8_t relative_at; /* where a memory operand has its 32-bit distance from the end; or 0 */
    bool is_indexed;     /* it uses memory at a base plus an index */
    bool makes_frame;    /* a push of a register, or a subtraction from the stack pointer */
    bool is_filler;      /* as between functions */
    uintptr_t target;    /* the address that it names; or 0 */
};

/* `code` holds the bytes that are at `address`. Fails for what it does not know. */
bool operation_decode(struct reader code, uintptr_t address, struct code_operation *operation);

static inline bool operation_goes_on(const struct code_operation *operation)
{
    return operation->flow != FLOW_JUMP && operation->flow != FLOW_LEAVE
           && operation->flow != FLOW_COMPUTED_JUMP;
}

#endif
