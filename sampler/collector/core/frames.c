#include "sampler/collector/core/frames.h"

#include "sampler/collector/jit/jit.h"
#include "sampler/collector/symbols/tail_calls.h"

/* A frame on its way into the tree. */
struct resolving {
    struct collector *collector;
    struct symbolizer *symbolizer;
    struct watch *watch; /* of the process whose frame it is */
    uint32_t parent;
    struct frame frame;
    const struct frame *caller; /* the frame outside it; NULL if no frame may be put back */
};

/* The parent, or below it the call whose frame a tail call took away. */
static uint32_t restore_frame(const struct resolving *at, uint32_t callee)
{
    const struct frame *caller = at->caller;
    uint32_t missing;

    if (!caller || caller->kind != FRAME_NATIVE)
        return at->parent;
    missing = tail_call_between(at->symbolizer, at->watch->loader.process_fd,
                                (struct place){caller->index, caller->address}, callee);
    return missing ? symbolizer_enter(at->symbolizer, at->parent, missing) : at->parent;
}

static uint32_t resolve_native(const struct resolving *at)
{
    struct place place = {at->frame.index, at->frame.address};
    uint32_t function = place.module ? symbolizer_function(at->symbolizer, place) : 0;
    uint32_t parent = function ? restore_frame(at, function) : 0;

    /* Without room for the frame that is put back, the stack goes no further. */
    if (!function || (at->parent && !parent))
        return 0;
    return symbolizer_enter(at->symbolizer, parent, function);
}

static uint32_t enter_generated(const struct resolving *at, uint32_t function)
{
    if (function)
        return symbolizer_enter(at->symbolizer, at->parent, function);
    return symbolizer_mark(at->symbolizer, at->parent, FUNCTION_KIND__NO_FILE, "[code in no file]");
}

static uint32_t resolve_no_file(const struct resolving *at)
{
    return enter_generated(
        at, jit_function_at(at->collector, at->watch, at->frame.address, at->frame.index));
}

static uint32_t resolve_java_method(const struct resolving *at)
{
    return enter_generated(
        at, jit_java_method(at->collector, at->watch, at->frame.address, at->frame.index));
}

static uint32_t resolve_cut(const struct resolving *at)
{
    return at->parent ? 0 : symbolizer_mark(at->symbolizer, 0, FUNCTION_KIND__CUT, "[stack cut]");
}

static uint32_t resolve_stopped(const struct resolving *at)
{
    return symbolizer_mark(at->symbolizer, 0, FUNCTION_KIND__STOPPED, "[sampling stopped]");
}

static uint32_t resolve_source(const struct resolving *at)
{
    return symbolizer_enter(at->symbolizer, at->parent, at->frame.index);
}

static uint32_t (*const resolvers[])(const struct resolving *at) = {
    [FRAME_NATIVE] = resolve_native, [FRAME_NO_FILE] = resolve_no_file,
    [FRAME_CUT] = resolve_cut,       [FRAME_STOPPED] = resolve_stopped,
    [FRAME_SOURCE] = resolve_source, [FRAME_JAVA_METHOD] = resolve_java_method,
};

_Static_assert(sizeof resolvers / sizeof *resolvers == FRAME_KINDS, "each kind needs a resolver");

static uint32_t resolve(const struct resolving *at)
{
    return at->frame.kind < FRAME_KINDS ? resolvers[at->frame.kind](at) : 0;
}

uint32_t frames_of_stack(const struct stack *stack, struct frame frames[LIMIT_STACK_DEPTH + 1])
{
    uint32_t count = 0;

    if (!stack->whole)
        frames[count++] = (struct frame){.kind = FRAME_CUT};
    for (unsigned i = stack->depth; i-- > 0;)
        frames[count++] =
            (struct frame){FRAME_NATIVE, stack->places[i].module, stack->places[i].address};
    return count;
}

uint32_t frame_resolve(struct collector *collector, struct watch *watch, uint32_t parent,
                       struct frame frame)
{
    return resolve(
        &(struct resolving){collector, collector->symbolizer, watch, parent, frame, NULL});
}

bool frames_follow(struct collector *collector, struct watch *watch, const struct frame *frames,
                   size_t count, uint32_t *call)
{
    size_t depth = count + (*call ? collector->state->calls[*call].depth : 0);
    /* A stack that is about as deep as may be has no room for more frames. */
    bool may_restore = depth <= LIMIT_STACK_DEPTH / 2;

    for (size_t i = 0; i < count; i++) {
        const struct frame *caller = may_restore && i > 0 ? &frames[i - 1] : NULL;
        uint32_t callee = resolve(
            &(struct resolving){collector, collector->symbolizer, watch, *call, frames[i], caller});

        if (!callee)
            return false;
        *call = callee;
    }
    return true;
}
