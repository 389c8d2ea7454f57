/* Evaluates the DWARF expressions that unwind rules use: for PLT stubs, realigned stacks and signal
 * frames. There are no jumps among them, so every evaluation ends. */
#ifndef SITEPROF_SAMPLER_UNWIND_EXPRESSION_H
#define SITEPROF_SAMPLER_UNWIND_EXPRESSION_H

#include "sampler/unwind/cursor.h"

/* `first` is on the stack at the start. */
bool expression_evaluate(struct reader code, struct cursor *cursor, uintptr_t first,
                         uintptr_t *result);

#endif
