#include "sampler/collector/probes/loops/flow_graph.h"

#include <string.h>

#include "common/base/order.h"

#define CASES_IN_ALL_MAX 65536

/* What operation_at() gives in place of an index. */
#define OUTSIDE (-1)
#define BETWEEN (-2)

/* From one operation to another. */
struct jump {
    uint32_t from;
    uint32_t to;
};

struct builder {
    struct flow_graph *graph;
    const struct machine_code *code;
    const struct surroundings *surroundings;
    VECTOR(struct jump) jumps; /* by `from` */
    size_t cases;
    uint32_t *block_of; /* by operation; at first only whether it begins one */
};

static int compare_offset(const void *offset, const void *operation)
{
    return ORDER(*(const uint64_t *)offset, ((const struct machine_operation *)operation)->offset);
}

static long operation_at(const struct builder *builder, uint64_t address)
{
    const operation_list *operations = &builder->graph->operations;
    uint64_t offset = address - builder->code->address;
    const struct machine_operation *found;

    if (offset >= builder->code->size)
        return OUTSIDE;
    found = bsearch(&offset, operations->items, operations->count, sizeof *found, compare_offset);
    return found ? found - operations->items : BETWEEN;
}

static int add_jump(struct builder *builder, uint32_t from, long to)
{
    if (to == OUTSIDE)
        return 0;
    return to == BETWEEN ? -1 : vector_push(&builder->jumps, (struct jump){from, (uint32_t)to});
}

static uint64_t case_address(const struct machine_operation *operation, const uint8_t *table,
                             size_t index)
{
    int32_t distance;
    uint64_t address;

    if (operation->relative_cases) {
        memcpy(&distance, table + index * sizeof distance, sizeof distance);
        return operation->target + (uint64_t)(int64_t)distance;
    }
    memcpy(&address, table + index * sizeof address, sizeof address);
    return address;
}

/* The table was a guess. If it does not fit the code, the switch leads nowhere: a loop through its
 * cases is then missed, but none is made up. */
static int add_cases(struct builder *builder, uint32_t from)
{
    const struct machine_operation *operation = &builder->graph->operations.items[from];
    size_t size = operation->cases * (operation->relative_cases ? 4UL : 8UL);
    size_t before = builder->jumps.count;
    uint8_t *table;
    bool fits;

    builder->cases += operation->cases;
    table = builder->cases <= CASES_IN_ALL_MAX ? malloc(size) : NULL;
    if (!table)
        return -1;
    fits = builder->surroundings->read(builder->surroundings->file, operation->target, table, size);
    for (size_t i = 0; fits && i < operation->cases; i++)
        fits =
            add_jump(builder, from, operation_at(builder, case_address(operation, table, i))) == 0;
    if (!fits)
        builder->jumps.count = before;
    free(table);
    return 0;
}

static int find_jumps(struct builder *builder)
{
    const operation_list *operations = &builder->graph->operations;

    for (uint32_t i = 0; i < operations->count; i++) {
        const struct machine_operation *operation = &operations->items[i];

        if (operation->flow == FLOW_SWITCH && add_cases(builder, i) < 0)
            return -1;
        if ((operation->flow == FLOW_BRANCH || operation->flow == FLOW_JUMP)
            && add_jump(builder, i, operation_at(builder, operation->target)) < 0)
            return -1;
    }
    for (size_t i = 0; i < builder->jumps.count; i++)
        builder->block_of[builder->jumps.items[i].to] = true;
    return 0;
}

/* What follows a call of abort() or the like belongs to some other path, which joined to this one
 * could look like a loop. Such a call stands before a jump's target or padding, or in Go before a
 * jump to the start. */
static void end_at_last_calls(struct builder *builder)
{
    const struct surroundings *around = builder->surroundings;
    operation_list *operations = &builder->graph->operations;

    for (size_t i = 0; i + 1 < operations->count; i++) {
        struct machine_operation *operation = &operations->items[i];
        bool may_be_last = builder->block_of[i + 1] || operation[1].is_padding
                           || operation[1].target == builder->code->address;

        if (operation->flow == FLOW_CALL && may_be_last
            && around->never_returns(around->file, operation->target,
                                     builder->code->address + operation[1].offset))
            operation->flow = FLOW_END;
    }
}

static int cut_blocks(struct builder *builder)
{
    struct flow_graph *graph = builder->graph;

    for (uint32_t i = 0; i < graph->operations.count; i++) {
        bool begins =
            i == 0 || builder->block_of[i] || graph->operations.items[i - 1].flow > FLOW_CALL;

        if (begins && vector_push(&graph->blocks, (struct block){.first = i}) < 0)
            return -1;
        builder->block_of[i] = (uint32_t)graph->blocks.count - 1;
        graph->blocks.items[builder->block_of[i]].end = i + 1;
    }
    return 0;
}

static int link_blocks(struct builder *builder)
{
    struct flow_graph *graph = builder->graph;
    size_t next = 0;

    if (vector_reserve(&graph->edges, graph->blocks.count + builder->jumps.count) < 0)
        return -1;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        struct block *block = &graph->blocks.items[i];

        block->first_edge = (uint32_t)graph->edges.count;
        if (graph->operations.items[block->end - 1].flow <= FLOW_BRANCH
            && i + 1 < graph->blocks.count)
            graph->edges.items[graph->edges.count++] = i + 1;
        for (; next < builder->jumps.count && builder->jumps.items[next].from < block->end; next++)
            graph->edges.items[graph->edges.count++] =
                builder->block_of[builder->jumps.items[next].to];
        block->end_edge = (uint32_t)graph->edges.count;
    }
    return 0;
}

int flow_graph_build(struct flow_graph *graph, const struct machine_code *code,
                     const struct surroundings *surroundings)
{
    struct builder builder = {.graph = graph, .code = code, .surroundings = surroundings};
    int result = -1;

    if (decoder_list(code, &graph->operations) < 0 || graph->operations.count == 0)
        return -1;
    builder.block_of = calloc(graph->operations.count, sizeof *builder.block_of);
    if (builder.block_of && find_jumps(&builder) == 0) {
        end_at_last_calls(&builder);
        result = cut_blocks(&builder) < 0 ? -1 : link_blocks(&builder);
    }
    vector_release(&builder.jumps);
    free(builder.block_of);
    return result;
}

void flow_graph_release(struct flow_graph *graph)
{
    vector_release(&graph->operations);
    vector_release(&graph->blocks);
    vector_release(&graph->edges);
}
