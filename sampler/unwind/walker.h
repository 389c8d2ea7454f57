/* Walks the interrupted thread's stack by .eh_frame. It runs in the signal handler: no allocation,
 * locks or descriptors, and no fault whatever the stack or the unwind data hold. */
#ifndef SITEPROF_SAMPLER_UNWIND_WALKER_H
#define SITEPROF_SAMPLER_UNWIND_WALKER_H

#include <ucontext.h>

#include "common/base/limits.h"
#include "sampler/jit_hints.h"
#include "sampler/unwind/object.h"

#define WALK_FRAMES_MAX (LIMIT_STACK_DEPTH + 1)

/* Gives the index by which frames name the object, or MODULE_NO_FILE. */
typedef uint32_t (*module_index_f)(const struct object *object);

/* Stores frames (segment.h), innermost first, and returns how many. A caller's address is one less
 * than its return address. A stack that could not be followed to its end closes with FRAME_CUT.
 * Each frame before that has its position. */
unsigned walker_walk(const ucontext_t *context, module_index_f module_index,
                     const struct jit_hints *hints, uint64_t frames[WALK_FRAMES_MAX],
                     struct frame_position positions[WALK_FRAMES_MAX]);

/* A stub in no file stands in for a function's first instructions. `origin_of` gives the address in
 * that function for one in a stub, and otherwise 0. */
void walker_add_stubs(uintptr_t (*origin_of)(uintptr_t pc));

/* Brackets anything that makes remembered addresses or module indexes wrong. */
void walker_begin_change(void);
void walker_end_change(void);
void walker_reset_after_fork(void);

#endif
