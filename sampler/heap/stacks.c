#include "sampler/heap/stacks.h"

#include "sampler/addon.h"

/* An import may be a hundred frames of the interpreter's deep, with the script outside them all. */
#define OUTERMOST_SOURCES 16

static bool is_source(uint64_t frame)
{
    return frame_kind_of(frame) == FRAME_SOURCE;
}

/* Under a script only its frames count. Otherwise the innermost do, so that recursion makes few
 * different stacks. The first frames are this library's own. */
static void keep_frames(const uint64_t *frames, unsigned depth, void *argument)
{
    struct heap_stack *stack = argument;
    unsigned sources = 0;
    unsigned first = 0;

    while (first + 1 < depth && frame_module(frames[first]) == frame_module(frames[0]))
        first++;
    for (unsigned i = first; i < depth; i++)
        sources += is_source(frames[i]);
    for (unsigned i = first, seen = 0; i < depth && stack->depth < HEAP_FRAMES; i++) {
        bool is_inner = stack->depth < HEAP_FRAMES - OUTERMOST_SOURCES;

        seen += is_source(frames[i]);
        if (sources == 0
            || (is_source(frames[i]) && (is_inner || sources - seen < OUTERMOST_SOURCES)))
            stack->frames[stack->depth++] = frames[i];
    }
}

void stack_take(struct heap_stack *stack)
{
    stack->depth = 0;
    if (!&siteprof_sampler_services || !siteprof_sampler_services.with_stack(keep_frames, stack))
        stack->depth = 0;
}
