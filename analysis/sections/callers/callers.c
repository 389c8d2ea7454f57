#include "analysis/sections/callers/callers.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/led_stacks.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"

#define EDGES_PER_NODE 2000

struct edge {
    uint32_t caller;
    uint32_t callee;
    uint64_t us;
};

/* A run's first process on a node has the edges of them all. */
struct process_edges {
    struct edge *edges;
    size_t count;
};

struct caller_walk {
    const struct charged_call *calls;
    uint64_t *total_us;       /* by call, and zero between runs */
    VECTOR(uint32_t) touched; /* the calls that have time */
};

static struct process_edges *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_CALLERS);
}

static int add_outwards(struct caller_walk *walk, uint32_t call, uint64_t us)
{
    for (; us > 0 && walk->calls[call].caller; call = walk->calls[call].caller) {
        if (walk->total_us[call] == 0 && vector_push(&walk->touched, call) < 0)
            return -1;
        walk->total_us[call] += us;
    }
    return 0;
}

static int order_by_ends(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;

    return ORDER(a->callee, b->callee) ?: ORDER(a->caller, b->caller);
}

static int order_by_time(const void *left, const void *right)
{
    return ORDER(((const struct edge *)right)->us, ((const struct edge *)left)->us);
}

static size_t fold_edges(struct edge *edges, size_t count)
{
    size_t kept = 0;

    qsort(edges, count, sizeof *edges, order_by_ends);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_ends(&edges[kept - 1], &edges[i]) == 0)
            edges[kept - 1].us += edges[i].us;
        else
            edges[kept++] = edges[i];
    }
    return kept;
}

static int keep_edges(struct caller_walk *walk, struct arena *arena, struct process_edges *leader)
{
    const uint32_t *touched = walk->touched.items;
    size_t touched_count = walk->touched.count;
    struct edge *edges = calloc(touched_count + 1, sizeof *edges);
    size_t count = 0;

    if (!edges)
        return -1;
    for (size_t i = 0; i < touched_count; i++) {
        const struct charged_call *call = &walk->calls[touched[i]];

        /* Only a function's outermost call counts, so that its callers add up to its total. */
        if (!call->reentry)
            edges[count++] = (struct edge){walk->calls[call->caller].function, call->function,
                                           walk->total_us[touched[i]]};
        walk->total_us[touched[i]] = 0;
    }
    walk->touched.count = 0;
    count = fold_edges(edges, count);
    qsort(edges, count, sizeof *edges, order_by_time);
    leader->count = lesser(count, EDGES_PER_NODE);
    leader->edges = arena_array(arena, leader->count, sizeof *edges);
    if (leader->edges)
        memcpy(leader->edges, edges, leader->count * sizeof *edges);
    free(edges);
    return leader->edges ? 0 : -1;
}

static int digest_run(struct caller_walk *walk, struct arena *arena, const struct led_stacks *led)
{
    for (size_t i = 0; i < led->count; i++) {
        if (add_outwards(walk, walk->calls[led->sums[i].call].charged, led->sums[i].rank_us) < 0)
            return -1;
    }
    return keep_edges(walk, arena, data_of(led->leader));
}

static int digest_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    struct caller_walk walk = {
        .calls = digestion->calls,
        .total_us = calloc(digestion->profile->n_call_parent + 1, sizeof *walk.total_us),
    };
    int result = walk.total_us ? 0 : -1;

    for (size_t i = 0; result == 0 && i < digestion->leader_count; i++)
        result = digest_run(&walk, &analysis->arena, &digestion->leaders[i]);
    vector_release(&walk.touched);
    free(walk.total_us);
    return result;
}

static int order_calls(const void *left, const void *right)
{
    const struct call_row *a = left;
    const struct call_row *b = right;

    return ORDER(b->mean_s, a->mean_s)
               ?: strcmp(a->caller, b->caller) ?: strcmp(a->callee, b->callee) ?: ORDER(a->group, b->group);
}

static int list_calls(struct analysis *analysis, struct edge *edges, size_t count, struct run *run)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    struct callers *callers = run->sections[SECTION_CALLERS];

    callers->count = fold_edges(edges, count);
    callers->calls = arena_array(&analysis->arena, callers->count, sizeof *callers->calls);
    if (!callers->calls)
        return -1;
    for (size_t i = 0; i < callers->count; i++)
        callers->calls[i] = (struct call_row){
            .caller = functions[edges[i].caller].name,
            .callee = functions[edges[i].callee].name,
            .group = functions[edges[i].callee].group,
            .from_interpreter =
                is_interpreter(functions[edges[i].caller].group, functions[edges[i].caller].origin),
            .mean_s = seconds_of(edges[i].us) / run->ranks_reported,
        };
    qsort(callers->calls, callers->count, sizeof *callers->calls, order_calls);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    VECTOR(struct edge) all = {0};
    int result = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_edges *data = data_of(run->processes[i]);

        for (size_t k = 0; leads_within_run(run->processes[i]) && k < data->count; k++)
            result |= vector_push(&all, data->edges[k]);
    }
    if (result == 0 && all.count > 0)
        result = list_calls(analysis, all.items, all.count, run);
    vector_release(&all);
    return result;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct callers *callers = callers_of(view->run);
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(callers->count, view->bounds->functions); i++) {
        struct fields fields = {json_object()};

        put_text(&fields, "caller", callers->calls[i].caller);
        put_text(&fields, "callee", callers->calls[i].callee);
        put_text(&fields, "group", group_name(callers->calls[i].group));
        put_figure(&fields, "mean_s", callers->calls[i].mean_s);
        put_item(&list, fields.json);
    }
    put_json(object, "calls", list.json);
}

const struct section callers_section = {
    .name = "callers",
    .process_size = sizeof(struct process_edges),
    .run_size = sizeof(struct callers),
    .digest_node = digest_node,
    .merge = merge,
    .to_json = to_json,
    .text = &callers_text,
};
