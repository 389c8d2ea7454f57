#include "analysis/sections/inside/edges.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/led_stacks.h"
#include "common/base/bounds.h"

#define EDGES_PER_NODE 500

struct inner_time {
    uint64_t total_us;
    uint64_t self_us;
};

struct inner_walk {
    const NodeProfile *profile;
    const struct charged_call *calls;
    const struct known_function *functions;
    uint32_t *nearest;        /* by call: the nearest inner call, from itself outwards; or 0 */
    struct inner_time *times; /* by call, and zero between runs */
    VECTOR(uint32_t) touched; /* the calls that have time */
    VECTOR(struct inner_edge) edges;
};

static uint32_t parent_of(const struct inner_walk *walk, uint32_t call)
{
    return walk->profile->call_parent[call - 1];
}

/* The call that is charged with the time of this one's parent. */
static uint32_t outer_call_of(const struct inner_walk *walk, uint32_t call)
{
    return walk->calls[parent_of(walk, call)].charged;
}

/* What OpenMP's runtime holds is the program's own regions. */
static bool is_library_call(const struct inner_walk *walk, uint32_t call)
{
    const struct known_function *function = &walk->functions[walk->calls[call].function];

    return call && !walk->calls[call].preamble && function->group != GROUP_USER
           && function->group != GROUP_OMP && !is_interpreter(function->group, function->origin);
}

/* An inner call has a name, and was made inside a library call. */
static bool is_inner(const struct inner_walk *walk, uint32_t call)
{
    const NodeProfile *profile = walk->profile;
    uint32_t function = walk->calls[call].function;
    uint32_t outer = outer_call_of(walk, call);

    return profile->functions[profile->call_function[call - 1]]->kind == FUNCTION_KIND__NAMED
           && is_library_call(walk, outer) && !walk->functions[function].ours
           && !walk->calls[call].interpreting
           && strcmp(walk->functions[function].name,
                     walk->functions[walk->calls[outer].function].name)
                  != 0;
}

static uint32_t next_outwards(const struct inner_walk *walk, uint32_t call)
{
    return walk->nearest[parent_of(walk, call)];
}

static int add_stack(struct inner_walk *walk, uint32_t stack, uint64_t us)
{
    uint32_t call = walk->nearest[stack];

    if (call && outer_call_of(walk, call) == walk->calls[stack].charged)
        walk->times[call].self_us += us;
    for (; call && us > 0; call = next_outwards(walk, call)) {
        if (walk->times[call].total_us == 0 && vector_push(&walk->touched, call) < 0)
            return -1;
        walk->times[call].total_us += us;
    }
    return 0;
}

static struct inner_edge ends_of(const struct inner_walk *walk, uint32_t call)
{
    uint32_t outer = outer_call_of(walk, call);
    struct inner_edge edge = {.call = walk->calls[outer].function,
                              .callee = walk->calls[call].function,
                              .caller = walk->calls[outer].function};

    for (call = next_outwards(walk, call); call && outer_call_of(walk, call) == outer;
         call = next_outwards(walk, call)) {
        if (edge.depth++ == 0)
            edge.caller = walk->calls[call].function;
    }
    return edge;
}

static bool is_reentry(const struct inner_walk *walk, uint32_t call, const struct inner_edge *edge)
{
    for (call = next_outwards(walk, call); call; call = next_outwards(walk, call)) {
        if (walk->calls[call].function == edge->callee
            && walk->calls[outer_call_of(walk, call)].function == edge->call)
            return true;
    }
    return false;
}

/* Leaves the walk's times at zero. */
static int list_edges(struct inner_walk *walk)
{
    walk->edges.count = 0;
    for (size_t i = 0; i < walk->touched.count; i++) {
        uint32_t call = walk->touched.items[i];
        struct inner_edge edge = ends_of(walk, call);

        edge.total_us = is_reentry(walk, call, &edge) ? 0 : walk->times[call].total_us;
        edge.self_us = walk->times[call].self_us;
        walk->times[call] = (struct inner_time){0};
        if (vector_push(&walk->edges, edge) < 0)
            return -1;
    }
    walk->touched.count = 0;
    return 0;
}

static int order_by_ends(const void *left, const void *right)
{
    const struct inner_edge *a = left;
    const struct inner_edge *b = right;

    return ORDER(a->call, b->call) ?: ORDER(a->callee, b->callee) ?: ORDER(a->caller, b->caller);
}

static int order_by_weight(const void *left, const void *right)
{
    const struct inner_edge *a = left;
    const struct inner_edge *b = right;

    return ORDER(b->total_us + b->self_us, a->total_us + a->self_us);
}

size_t inner_edges_fold(struct inner_edge *edges, size_t count)
{
    size_t last = 0;

    if (count == 0)
        return 0;
    qsort(edges, count, sizeof *edges, order_by_ends);
    for (size_t i = 1; i < count; i++) {
        if (order_by_ends(&edges[last], &edges[i]) != 0) {
            edges[++last] = edges[i];
            continue;
        }
        edges[last].depth = (uint32_t)lesser(edges[last].depth, edges[i].depth);
        edges[last].total_us += edges[i].total_us;
        edges[last].self_us += edges[i].self_us;
    }
    return last + 1;
}

static int keep_heaviest(struct inner_walk *walk, struct arena *arena, struct inner_edges *kept)
{
    walk->edges.count = inner_edges_fold(walk->edges.items, walk->edges.count);
    if (walk->edges.count == 0)
        return 0;
    vector_sort(&walk->edges, order_by_weight);
    kept->count = lesser(walk->edges.count, EDGES_PER_NODE);
    kept->items = arena_array(arena, kept->count, sizeof *kept->items);
    if (!kept->items)
        return -1;
    memcpy(kept->items, walk->edges.items, kept->count * sizeof *kept->items);
    return 0;
}

static int digest_run(struct inner_walk *walk, struct arena *arena, const struct led_stacks *led)
{
    for (size_t i = 0; i < led->count; i++) {
        if (add_stack(walk, led->sums[i].call, led->sums[i].rank_us) < 0)
            return -1;
    }
    if (list_edges(walk) < 0)
        return -1;
    return keep_heaviest(walk, arena, inner_edges_of(led->leader));
}

int inner_edges_digest(struct analysis *analysis, const struct node_digestion *digestion)
{
    const NodeProfile *profile = digestion->profile;
    struct inner_walk walk = {
        .profile = profile,
        .calls = digestion->calls,
        .functions = catalog_functions(analysis->catalog),
        .nearest = calloc(profile->n_call_parent + 1, sizeof *walk.nearest),
        .times = calloc(profile->n_call_parent + 1, sizeof *walk.times),
    };
    int result = walk.nearest && walk.times ? 0 : -1;

    for (uint32_t call = 1; result == 0 && call <= profile->n_call_parent; call++)
        walk.nearest[call] = is_inner(&walk, call) ? call : next_outwards(&walk, call);
    for (size_t i = 0; result == 0 && i < digestion->leader_count; i++)
        result = digest_run(&walk, &analysis->arena, &digestion->leaders[i]);
    vector_release(&walk.edges);
    vector_release(&walk.touched);
    free(walk.times);
    free(walk.nearest);
    return result;
}
