/* A loop's start, end and step. Under OpenMP each thread works them out for itself, once, before
 * its first iteration, while other threads may already be in theirs. */
#ifndef SITEPROF_CLI_LOOPS_BOUNDS_H
#define SITEPROF_CLI_LOOPS_BOUNDS_H

#include "cli/loops/compiler.h"
#include "cli/loops/gimple.h"

/* Whether they may name it, by the parse of a trial with SUBSCRIPTS_CLAUSE. */
bool bounds_name(const char *parse, enum language language, struct lexeme variable);

/* Whether a C loop may end by its index wrapping around, as `for (size_t i = n - 1; i < n; i--)`.
 * OpenMP takes such a loop, and counts other iterations. */
bool bounds_may_wrap(const char *parse);

/* Whether working them out writes to memory, or calls what may. */
bool bounds_write_memory(const struct gimple_loop *loop);

/* Whether they come from memory that a store in the loop could reach. */
bool bounds_read_elements(const struct gimple_loop *loop, enum language language);

#endif
