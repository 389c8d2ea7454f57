/* The addresses that gcc's test of dependences misjudges. It takes it for granted that a store
 * whose address moves with the index never meets itself. */
#ifndef SITEPROF_CLI_LOOPS_ADDRESSES_H
#define SITEPROF_CLI_LOOPS_ADDRESSES_H

#include "cli/loops/gimple.h"

/* Whether a store may be wider than its step, as memcpy()'s; has a step that is no constant, as
 * p[i * stride], which may be 0; or has no subscript that moves with the loop's index alone, as
 * p[i - j] in a loop over i and j. Also true if memory runs out. */
bool addresses_may_meet(const struct gimple_loop *loop);

#endif
