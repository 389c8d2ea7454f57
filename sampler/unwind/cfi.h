/* Runs an entry's call frame instructions, to learn where the caller's registers are at one
 * address. Safe in a signal handler, and with any bytes. */
#ifndef SITEPROF_SAMPLER_UNWIND_CFI_H
#define SITEPROF_SAMPLER_UNWIND_CFI_H

#include "sampler/arch/machine.h"
#include "sampler/unwind/eh_frame.h"

enum rule_kind {
    RULE_UNCHANGED,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the canonical frame address (CFA) */
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION,
    RULE_IS_EXPRESSION,
};

#define CFA_BY_EXPRESSION 0xff

/* Small, because the handler may run on a program's small signal stack. An expression is held as
 * its distance from the start of the FDE's program. */
struct rules {
    int32_t value[REGISTER_COUNT];
    int32_t cfa_value;
    uint8_t kind[REGISTER_COUNT];
    uint8_t cfa_register;
};

struct row {
    struct rules rules;
    uintptr_t start; /* of the code that the rules hold for */
    uintptr_t end;
};

bool cfi_find_row(const struct fde *fde, uintptr_t pc, struct row *row);

/* The code of an expression that a row of this FDE names. */
struct reader cfi_expression(const struct fde *fde, int32_t value);

#endif
