/* What a loop does with a variable that lives in a register, read from gcc's SSA form. */
#ifndef SITEPROF_CLI_LOOPS_SCALARS_H
#define SITEPROF_CLI_LOOPS_SCALARS_H

#include "cli/loops/gimple.h"

struct scalar_use {
    size_t assignments; /* in the loop, with the PHIs */
    bool is_carried;    /* an iteration may see what an earlier one left in it */
    bool outlives;      /* so may the code after the loop */

    /* "+", "*", "max" or "min" if all that the loop does with it is to apply that; else NULL. */
    const char *reduction;
};

struct scalar_use scalar_use_of(const struct gimple_loop *loop, struct lexeme variable);

#endif
