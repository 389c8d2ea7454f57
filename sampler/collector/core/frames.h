/* Turns frames into calls of the state's tree. A frame has a kind (sampler/frame.h), and each kind
 * a resolver. Every source of stacks, such as a ring or a look from outside, ends here. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_FRAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_FRAMES_H

#include "sampler/collector/core/watch.h"
#include "sampler/collector/outside/outside.h"

struct frame {
    enum frame_kind kind;
    uint32_t index; /* for a native frame, the number of a module in the state; for a source's, of a
                       function */
    uint64_t address;
};

/* Lays out a stack that was unwound from outside, outermost first. Returns the count. */
uint32_t frames_of_stack(const struct stack *stack, struct frame frames[LIMIT_STACK_DEPTH + 1]);

/* The call that `frame` makes from `parent`, which is 0 for an outermost frame. Returns 0 if there
 * is no room, or the frame makes no sense. */
uint32_t frame_resolve(struct collector *collector, struct watch *watch, uint32_t parent,
                       struct frame frame);

/* Moves `*call` down through the frames, outermost first, as far as they resolve. Returns whether
 * all did. Between two of them, it puts back a frame that a tail call took away. */
bool frames_follow(struct collector *collector, struct watch *watch, const struct frame *frames,
                   size_t count, uint32_t *call);

#endif
