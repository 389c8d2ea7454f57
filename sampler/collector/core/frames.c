#include "sampler/collector/core/frames.h"

/* A frame on its way into the tree. */
struct resolving {
    struct symbolizer *symbolizer;
    struct watch *watch; /* of the process whose frame it is */
    uint32_t parent;
    struct frame frame;
};

static uint32_t resolve_native(const struct resolving *at)
{
    struct place place = {at->frame.index, at->frame.address};

    return place.module ? symbolizer_call(at->symbolizer, at->parent, place) : 0;
}

static uint32_t resolve_no_file(const struct resolving *at)
{
    return symbolizer_mark(at->symbolizer, at->parent, FUNCTION_KIND__NO_FILE, "[code in no file]");
}

static uint32_t resolve_cut(const struct resolving *at)
{
    return at->parent ? 0 : symbolizer_mark(at->symbolizer, 0, FUNCTION_KIND__CUT, "[stack cut]");
}

static uint32_t resolve_stopped(const struct resolving *at)
{
    return symbolizer_mark(at->symbolizer, 0, FUNCTION_KIND__STOPPED, "[sampling stopped]");
}

static uint32_t (*const resolvers[])(const struct resolving *at) = {
    [FRAME_NATIVE] = resolve_native,
    [FRAME_NO_FILE] = resolve_no_file,
    [FRAME_CUT] = resolve_cut,
    [FRAME_STOPPED] = resolve_stopped,
};

_Static_assert(sizeof resolvers / sizeof *resolvers == FRAME_KINDS, "each kind needs a resolver");

uint32_t frame_resolve(struct collector *collector, struct watch *watch, uint32_t parent,
                       struct frame frame)
{
    struct resolving at = {collector->symbolizer, watch, parent, frame};

    return frame.kind < FRAME_KINDS ? resolvers[frame.kind](&at) : 0;
}

bool frames_follow(struct collector *collector, struct watch *watch, const struct frame *frames,
                   size_t count, uint32_t *call)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t callee = frame_resolve(collector, watch, *call, frames[i]);

        if (!callee)
            return false;
        *call = callee;
    }
    return true;
}
