#include "cli/trace/view.h"

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/order.h"

/* Samples come at the kernel's tick, so a gap up to this long between their spans means nothing. */
#define GAP_NS_MAX (12 * NS_PER_MS)

/* With the mark of a cut, and one of ours. */
#define DEPTH_MAX (LIMIT_STACK_DEPTH + 2)

struct shown_stack {
    uint32_t functions[DEPTH_MAX]; /* outermost first */
    size_t depth;
};

struct slicer {
    struct shown_stack open;
    slice_visitor *visit;
    void *context;
};

struct phrase view_process_name(const struct trace_process *process)
{
    if (*process->launch)
        return phrase("%s rank %u", process->program, process->rank);
    return phrase("%s pid %u", process->program, process->pid);
}

struct phrase view_track_name(const struct track *track)
{
    const char *content = track->ring == NO_INDEX ? "samples" : "MPI calls";

    if (track->thread == TRACE_ANY)
        return phrase("a thread's %s", content);
    return phrase("thread %u %s", track->thread, content);
}

static int order_tracks(const void *left, const void *right, void *tracks)
{
    const struct track *a = (const struct track *)tracks + *(const uint32_t *)left;
    const struct track *b = (const struct track *)tracks + *(const uint32_t *)right;

    return ORDER(a->thread, b->thread) ?: ORDER(a->ring, b->ring);
}

uint32_t *view_order_tracks(const struct trace_process *process)
{
    uint32_t *order = calloc(process->tracks.count + 1, sizeof *order);

    if (!order)
        return NULL;
    for (uint32_t i = 0; i < process->tracks.count; i++)
        order[i] = i;
    qsort_r(order, process->tracks.count, sizeof *order, order_tracks, process->tracks.items);
    return order;
}

size_t view_count_marks(const struct track *track, size_t first, uint32_t call)
{
    size_t end = first;

    while (end < track->marks.count && track->marks.items[end].call == call)
        end++;
    return end - first;
}

static void expand(const struct trace *trace, const struct trace_sample *sample,
                   struct shown_stack *shown)
{
    const struct stack_node *stacks = trace->stacks.items;
    uint32_t stack = sample->stack;

    shown->depth = 0;
    for (; stack && shown->depth + 1 < DEPTH_MAX; stack = stacks[stack].caller)
        shown->depth++;
    stack = sample->stack;
    for (size_t i = shown->depth; i-- > 0; stack = stacks[stack].caller)
        shown->functions[i] = stacks[stack].function;
}

static size_t common_depth(const struct shown_stack *one, const struct shown_stack *other)
{
    size_t depth = 0;

    while (depth < one->depth && depth < other->depth
           && one->functions[depth] == other->functions[depth])
        depth++;
    return depth;
}

static void leave_to(struct slicer *slicer, size_t depth, uint64_t time_ns)
{
    while (slicer->open.depth > depth)
        slicer->visit(slicer->context, false, slicer->open.functions[--slicer->open.depth],
                      time_ns);
}

static void enter(struct slicer *slicer, uint32_t function, uint64_t time_ns)
{
    slicer->open.functions[slicer->open.depth++] = function;
    slicer->visit(slicer->context, true, function, time_ns);
}

/* Only the callers that the samples on both sides share are shown across a gap. */
static void show_gap(struct slicer *slicer, const struct trace *trace,
                     const struct shown_stack *next, uint64_t time_ns)
{
    leave_to(slicer, common_depth(&slicer->open, next), time_ns);
    if (slicer->open.depth > 0)
        enter(slicer, trace->unsampled_function, time_ns);
}

void view_slices(const struct trace *trace, const struct track *track, slice_visitor *visit,
                 void *context)
{
    struct slicer slicer = {.visit = visit, .context = context};
    struct shown_stack next;
    uint64_t end_ns = 0;

    for (size_t i = 0; i < track->samples.count; i++) {
        const struct trace_sample *sample = &track->samples.items[i];
        uint64_t start_ns = excess(sample->time_ns, sample->span_ns);

        if (sample->time_ns <= end_ns)
            continue;
        expand(trace, sample, &next);
        if (i == 0 || start_ns > end_ns + GAP_NS_MAX)
            show_gap(&slicer, trace, &next, end_ns);
        else
            start_ns = end_ns;
        if (sample->blocked)
            next.functions[next.depth++] = trace->blocked_function;
        leave_to(&slicer, common_depth(&slicer.open, &next), start_ns);
        while (slicer.open.depth < next.depth)
            enter(&slicer, next.functions[slicer.open.depth], start_ns);
        end_ns = sample->time_ns;
    }
    leave_to(&slicer, 0, end_ns);
}
