/* Frames of code that a just-in-time compiler made, which has no unwind data here. It is left by
 * the frame pointer, only where the hints say that every function keeps one.
 *
 * Safe in a signal handler, and with any code, stack and hints. */
#ifndef SITEPROF_SAMPLER_UNWIND_GENERATED_H
#define SITEPROF_SAMPLER_UNWIND_GENERATED_H

#include "sampler/jit_hints.h"
#include "sampler/unwind/cursor.h"

/* The frame for a cursor that is in no file's code; 0 if its return address looks like damage. */
uint64_t generated_frame(struct cursor *cursor, const struct jit_hints *hints);

/* Moves the cursor to the caller. Fails, and leaves it spoilt, where that might skip one. */
bool generated_step(struct cursor *cursor, const struct jit_hints *hints);

#endif
