#include "sampler/interpreters/python_frames.h"

#include "common/base/bounds.h"
#include "sampler/interpreters/python_code.h"

/* Against a circle of links that add no frame. */
#define LINKS_MAX (4 * INTERPRETED_FRAMES_MAX)

struct chain {
    const struct native_stack *native;
    struct python_reader reader;
    struct interpreted_stack *stack;
    unsigned placed; /* the frames that have their host */
    unsigned links;
};

static void begin_chain(struct chain *chain, const struct python_walk *walk,
                        struct interpreted_stack *stack)
{
    *chain = (struct chain){.native = walk->native,
                            .reader = {.target = walk->target, .layout = walk->layout},
                            .stack = stack};
    stack->depth = 0;
    stack->whole = true;
}

/* Adds the frame at `*address` to the stack, if it runs code, and moves on to its caller. */
static bool follow_link(struct chain *chain, uintptr_t *address, bool *is_entry)
{
    struct interpreted_stack *stack = chain->stack;
    struct python_frame frame;
    uint64_t named;

    if (++chain->links > LINKS_MAX || !python_read_frame(&chain->reader, *address, &frame))
        return false;
    *address = frame.previous;
    *is_entry = frame.is_entry;
    if (frame.is_entry)
        return true;
    if (stack->depth == INTERPRETED_FRAMES_MAX) {
        stack->whole = false;
        return true;
    }
    if (!python_name_frame(&chain->reader, &frame, &named))
        return false;
    if (named)
        stack->frames[stack->depth++].frame = named;
    return true;
}

/* The frames that have no host yet run in the native frame that holds this address. */
static bool place_at(struct chain *chain, uintptr_t address)
{
    struct interpreted_frame *frames = chain->stack->frames;
    unsigned host;

    if (chain->placed == chain->stack->depth)
        return true;
    host = native_stack_host(chain->native, chain->placed ? frames[chain->placed - 1].host : 0,
                             address);
    if (host == HOST_NONE)
        return false;
    while (chain->placed < chain->stack->depth)
        frames[chain->placed++].host = host;
    return true;
}

/* For frames whose entry is too far out to be followed to. */
static void place_in_next_evaluator(struct chain *chain, struct address_range evaluator)
{
    struct interpreted_frame *frames = chain->stack->frames;
    const struct native_stack *native = chain->native;
    unsigned host = chain->placed ? frames[chain->placed - 1].host + 1 : 0;

    while (host < native->depth && !address_range_holds(evaluator, native->positions[host].pc))
        host++;
    while (chain->placed < chain->stack->depth)
        frames[chain->placed++].host = lesser(host, native->depth);
}

/* From 3.13: each entry into the evaluator links in a frame that lies on the C stack. */
static bool follow_by_entries(struct chain *chain, uintptr_t frame, struct address_range evaluator)
{
    while (frame && chain->stack->whole) {
        uintptr_t address = frame;
        bool is_entry;

        if (!follow_link(chain, &frame, &is_entry) || (is_entry && !place_at(chain, address)))
            return false;
    }
    if (!chain->stack->whole)
        place_in_next_evaluator(chain, evaluator);
    return chain->placed == chain->stack->depth;
}

/* 3.11 and 3.12: each entry has a _PyCFrame on the C stack, which points to its innermost frame. */
static bool follow_by_c_frames(struct chain *chain, uintptr_t c_frame)
{
    const struct python_layout *layout = chain->reader.layout;
    struct target *target = chain->reader.target;
    uintptr_t frame = target_word(target, c_frame + layout->c_frame.frame);

    while (frame && chain->stack->whole) {
        uintptr_t outer = target_word(target, c_frame + layout->c_frame.previous);
        uintptr_t end = target_word(target, outer + layout->c_frame.frame);
        bool is_entry;

        while (frame != end && chain->stack->whole) {
            if (!follow_link(chain, &frame, &is_entry))
                return false;
        }
        if (++chain->links > LINKS_MAX || !place_at(chain, c_frame))
            return false;
        c_frame = outer;
    }
    return true;
}

static unsigned count_within(const struct native_stack *native, struct address_range code)
{
    unsigned count = 0;

    for (unsigned i = 0; i < native->depth; i++)
        count += address_range_holds(code, native->positions[i].pc);
    return count;
}

static unsigned outermost_within(const struct native_stack *native, struct address_range code)
{
    unsigned host = native->depth - 1;

    while (host > 0 && !address_range_holds(code, native->positions[host].pc))
        host--;
    return host;
}

/* Up to 3.10 each frame has a call of the evaluator to itself. There is one call more while the
 * innermost begins or ends, and there are fewer where a compiler has moved the evaluator's rare
 * paths out of its symbol. The frames that are left over go with the outermost call. */
static void pair_with_evaluators(const struct python_walk *walk, struct interpreted_stack *stack)
{
    const struct native_stack *native = walk->native;
    unsigned calls = count_within(native, walk->evaluator);
    bool skip = native->whole && stack->whole && calls == stack->depth + 1;
    unsigned placed = 0;
    unsigned rest = native->depth;

    for (unsigned i = 0; i < native->depth && placed < stack->depth; i++) {
        if (!address_range_holds(walk->evaluator, native->positions[i].pc))
            continue;
        if (!skip)
            stack->frames[placed++].host = i;
        skip = false;
    }
    if (native->whole)
        rest = outermost_within(native, calls > 0 ? walk->evaluator : walk->code);
    while (placed < stack->depth)
        stack->frames[placed++].host = rest;
}

static bool follow_plainly(struct chain *chain, uintptr_t frame)
{
    bool is_entry;

    while (frame && chain->stack->whole) {
        if (!follow_link(chain, &frame, &is_entry))
            return false;
    }
    return true;
}

bool python_follow_frames(const struct python_walk *walk, uintptr_t innermost,
                          struct interpreted_stack *stack)
{
    const struct python_layout *layout = walk->layout;
    struct chain chain;
    bool sound;

    begin_chain(&chain, walk, stack);
    if (layout->minor >= 13) {
        sound = follow_by_entries(&chain, innermost, walk->evaluator);
    } else if (layout->minor >= 11) {
        sound = follow_by_c_frames(&chain, innermost);
        /* The innermost is linked in a moment before it is filled in. */
        if (!sound) {
            begin_chain(&chain, walk, stack);
            sound = follow_by_c_frames(
                &chain, target_word(walk->target, innermost + layout->c_frame.previous));
        }
    } else {
        sound = follow_plainly(&chain, innermost);
        pair_with_evaluators(walk, stack);
    }
    return sound && stack->depth > 0;
}
