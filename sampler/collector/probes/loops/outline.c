#include "sampler/collector/probes/loops/outline.h"

#include "sampler/collector/probes/loops/nesting.h"

#define LOOPS_MAX 4096
#define DEPTH_MAX 64
#define VECTOR_SHARE_MIN 0.2 /* of the instructions of a block with no floating point */

#define PROLOGUE_OPERATIONS 4
#define SHORT_OPERATIONS 48
#define IN_FRAME_SHARE_MIN 0.2

struct outlining {
    struct outline *outline;
    struct flow_graph graph;
    uint16_t *loop_of; /* by block */
};

bool outline_is_within(const struct outline *outline, uint16_t inner, uint16_t outer)
{
    while (inner && inner != outer)
        inner = outline_loop(outline, inner)->outer;
    return inner == outer;
}

static bool is_too_deep(const struct outline *outline)
{
    for (uint16_t number = 1; number <= outline->loops.count; number++) {
        unsigned depth = 0;

        for (uint16_t at = number; at; at = outline_loop(outline, at)->outer) {
            if (++depth > DEPTH_MAX)
                return true;
        }
    }
    return false;
}

static int number_loops(struct outlining *work, const struct nested_block *nested)
{
    const struct flow_graph *graph = &work->graph;
    struct outline *outline = work->outline;

    for (size_t i = 0; i < graph->blocks.count; i++) {
        uint32_t offset = graph->operations.items[graph->blocks.items[i].first].offset;

        if (!nested[i].is_head)
            continue;
        if (outline->loops.count == LOOPS_MAX
            || vector_push(&outline->loops, (struct loop){.offset = offset, .innermost = true}) < 0)
            return -1;
        work->loop_of[i] = (uint16_t)outline->loops.count;
    }
    for (size_t i = 0; i < graph->blocks.count; i++) {
        uint16_t around = nested[i].head == NO_BLOCK ? 0 : work->loop_of[nested[i].head];

        if (!nested[i].is_head) {
            work->loop_of[i] = around;
        } else if (around) {
            outline_loop(outline, work->loop_of[i])->outer = around;
            outline_loop(outline, around)->innermost = false;
        }
    }
    return is_too_deep(outline) ? -1 : 0;
}

static int find_loops(struct outlining *work)
{
    struct nested_block *nested = nesting_find(&work->graph);
    int result;

    work->loop_of = calloc(work->graph.blocks.count, sizeof *work->loop_of);
    result = nested && work->loop_of ? number_loops(work, nested) : -1;
    free(nested);
    return result;
}

/* A tie goes to the wider. */
static unsigned commonest(const unsigned counts[WORK_KINDS], unsigned first, unsigned last)
{
    unsigned best = first;

    for (unsigned kind = first; kind <= last; kind++)
        best = counts[kind] >= counts[best] ? kind : best;
    return best;
}

/* A sample lands near the instruction that took the time, and seldom on it. So a block is judged as
 * a whole. */
static uint8_t work_of_block(const struct flow_graph *graph, const struct block *block)
{
    unsigned counts[WORK_KINDS] = {0};
    unsigned floating;
    unsigned other;

    for (uint32_t i = block->first; i < block->end; i++)
        counts[graph->operations.items[i].work]++;
    floating = commonest(counts, PROFILE_LOOPS__WORK__FLOAT_SCALAR, PROFILE_LOOPS__WORK__FLOAT_512);
    other = commonest(counts, PROFILE_LOOPS__WORK__OTHER_128, PROFILE_LOOPS__WORK__OTHER_512);
    if (counts[floating] > 0)
        return (uint8_t)floating;
    return counts[other] >= VECTOR_SHARE_MIN * (block->end - block->first)
               ? (uint8_t)other
               : PROFILE_LOOPS__WORK__PLAIN;
}

static bool controls_loop(const struct outlining *work, const struct block *block, uint16_t number)
{
    const struct flow_graph *graph = &work->graph;

    for (uint32_t i = block->first_edge; i < block->end_edge; i++) {
        uint32_t to = graph->edges.items[i];
        uint32_t offset = graph->operations.items[graph->blocks.items[to].first].offset;

        if (offset == outline_loop(work->outline, number)->offset
            || !outline_is_within(work->outline, work->loop_of[to], number))
            return true;
    }
    return false;
}

static void add_to_loop(struct outlining *work, const struct block *block, uint16_t number)
{
    const struct machine_operation *operations = work->graph.operations.items;
    const struct machine_operation *last = &operations[block->end - 1];
    struct loop *loop = outline_loop(work->outline, number);

    for (uint32_t i = block->first; i < block->end; i++)
        loop->on_arrays |= operations[i].on_array;
    if (last->flow == FLOW_BRANCH && loop->branch_count < LOOP_BRANCHES_MAX
        && controls_loop(work, block, number))
        loop->branches[loop->branch_count++] = last->offset;
}

static int lay_out_stretches(struct outlining *work)
{
    const struct flow_graph *graph = &work->graph;
    struct code_stretch last = {0};

    for (size_t i = 0; i < graph->blocks.count; i++) {
        const struct block *block = &graph->blocks.items[i];
        struct code_stretch stretch = {graph->operations.items[block->first].offset,
                                       work->loop_of[i], work_of_block(graph, block)};

        if (stretch.loop)
            add_to_loop(work, block, stretch.loop);
        if ((i == 0 || stretch.loop != last.loop || stretch.work != last.work)
            && vector_push(&work->outline->stretches, stretch) < 0)
            return -1;
        last = stretch;
    }
    return 0;
}

/* Whether a loop counts in a register: a block adds to one that it did not load itself. */
static bool counts_in_register(const struct outlining *work)
{
    const struct flow_graph *graph = &work->graph;

    for (size_t i = 0; i < graph->blocks.count; i++) {
        const struct block *block = &graph->blocks.items[i];
        uint16_t written = 0;

        for (uint32_t k = block->first; work->loop_of[i] && k < block->end; k++) {
            if (graph->operations.items[k].steps & ~written)
                return true;
            written |= graph->operations.items[k].writes;
        }
    }
    return false;
}

/* Without optimization, a compiler sets up a frame pointer, keeps every variable in the frame, and
 * aligns nothing. Optimized code that spills much can look the same if it has no loop, unless it is
 * too short to run out of registers. */
static void judge_compilation(struct outlining *work)
{
    const operation_list *operations = &work->graph.operations;
    struct outline *outline = work->outline;
    bool has_frame = false;
    bool has_padding = false;
    double in_frame = 0;

    for (size_t i = 0; i < operations->count; i++) {
        has_frame |= i < PROLOGUE_OPERATIONS && operations->items[i].sets_frame;
        has_padding |= operations->items[i].is_padding;
        in_frame += operations->items[i].in_frame;
        outline->has_avx |= operations->items[i].is_avx;
    }
    outline->may_be_unoptimized = has_frame && !has_padding && !counts_in_register(work);
    outline->is_unoptimized =
        outline->may_be_unoptimized && in_frame >= IN_FRAME_SHARE_MIN * (double)operations->count
        && (outline->loops.count > 0 || operations->count <= SHORT_OPERATIONS);
}

int outline_make(struct outline *outline, const struct machine_code *code,
                 const struct surroundings *surroundings)
{
    struct outlining work = {.outline = outline};
    bool failed = flow_graph_build(&work.graph, code, surroundings) < 0 || find_loops(&work) < 0
                  || lay_out_stretches(&work) < 0;

    outline->size = (uint32_t)code->size;
    if (failed)
        outline_release(outline);
    else
        judge_compilation(&work);
    flow_graph_release(&work.graph);
    free(work.loop_of);
    return failed ? -1 : 0;
}

void outline_release(struct outline *outline)
{
    vector_release(&outline->stretches);
    vector_release(&outline->loops);
    *outline = (struct outline){0};
}

const struct code_stretch *outline_stretch_at(const struct outline *outline, uint64_t offset)
{
    size_t low = 0;
    size_t high = outline->stretches.count;

    if (offset >= outline->size)
        return NULL;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        if (outline->stretches.items[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &outline->stretches.items[low];
}
