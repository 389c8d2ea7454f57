#include "analysis/sections/inside/inside.h"

#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/inside/edges.h"
#include "common/base/bounds.h"

/* Edges are folded whenever so many more have come, so the merge needs little memory itself. */
#define FOLD_AT_EDGES 50000

static int order_callers(const struct inner_caller *a, const struct inner_caller *b)
{
    return ORDER(b->mean_s, a->mean_s) ?: strcmp(a->name, b->name);
}

/* Keeps the heaviest, in order. */
static void add_caller(struct inner_function *row, struct inner_caller caller)
{
    size_t place = row->caller_count;

    for (; place > 0 && order_callers(&caller, &row->callers[place - 1]) < 0; place--) {
        if (place < INNER_CALLERS_MAX)
            row->callers[place] = row->callers[place - 1];
    }
    if (place < INNER_CALLERS_MAX)
        row->callers[place] = caller;
    row->caller_count = lesser(row->caller_count + 1, INNER_CALLERS_MAX);
}

/* The edges are those of one function in one call. */
static struct inner_function row_of(const struct inner_edge *edges, size_t count,
                                    const struct known_function *functions, double ranks)
{
    const struct known_function *function = &functions[edges->callee];
    struct inner_function row = {.call = functions[edges->call].name,
                                 .name = function->name,
                                 .library = function->library,
                                 .group = function->group,
                                 .depth = UINT32_MAX};
    uint64_t total_us = 0;
    uint64_t self_us = 0;

    for (size_t i = 0; i < count; i++) {
        row.depth = (uint32_t)lesser(row.depth, edges[i].depth);
        total_us += edges[i].total_us;
        self_us += edges[i].self_us;
        if (edges[i].total_us > 0)
            add_caller(&row, (struct inner_caller){functions[edges[i].caller].name,
                                                   seconds_of(edges[i].total_us) / ranks});
    }
    row.total_s = seconds_of(total_us) / ranks;
    row.self_s = seconds_of(self_us) / ranks;
    return row;
}

static int order_rows(const void *left, const void *right)
{
    const struct inner_function *a = left;
    const struct inner_function *b = right;
    int by_time = ORDER(b->total_s, a->total_s) ?: ORDER(a->depth, b->depth);
    int by_name = strcmp(a->call, b->call) ?: strcmp(a->name, b->name);

    return by_time ?: by_name ?: strcmp(a->library, b->library);
}

static int list_rows(struct analysis *analysis, const struct inner_edge *edges, size_t count,
                     struct run *run)
{
    struct inside *inside = run->sections[SECTION_INSIDE];
    size_t first = 0;

    inside->functions = arena_array(&analysis->arena, count, sizeof *inside->functions);
    if (!inside->functions)
        return -1;
    for (size_t i = 1; i <= count; i++) {
        if (i < count && edges[i].call == edges[first].call
            && edges[i].callee == edges[first].callee)
            continue;
        inside->functions[inside->count++] = row_of(
            &edges[first], i - first, catalog_functions(analysis->catalog), run->ranks_reported);
        first = i;
    }
    qsort(inside->functions, inside->count, sizeof *inside->functions, order_rows);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    VECTOR(struct inner_edge) all = {0};
    size_t folded = 0;
    int result = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct inner_edges *edges = inner_edges_of(run->processes[i]);

        for (size_t k = 0; leads_within_run(run->processes[i]) && k < edges->count; k++)
            result |= vector_push(&all, edges->items[k]);
        if (all.count > 2 * folded + FOLD_AT_EDGES) {
            folded = inner_edges_fold(all.items, all.count);
            all.count = folded;
        }
    }
    if (result == 0 && all.count > 0)
        result = list_rows(analysis, all.items, inner_edges_fold(all.items, all.count), run);
    vector_release(&all);
    return result;
}

static json_t *callers_to_json(const struct inner_function *row)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < row->caller_count; i++) {
        struct fields fields = {json_object()};

        put_json(&fields, "name", json_string(row->callers[i].name));
        put_figure(&fields, "mean_s", row->callers[i].mean_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *row_to_json(const struct inner_function *row, const struct run *run)
{
    struct fields fields = {json_object()};

    put_json(&fields, "call", json_string(row->call));
    put_json(&fields, "name", json_string(row->name));
    put_text(&fields, "library", row->library);
    put_text(&fields, "group", group_name(row->group));
    put_figure(&fields, "share_pct", 100 * row->total_s / run->time_s);
    put_figure(&fields, "mean_total_s", row->total_s);
    put_figure(&fields, "mean_self_s", row->self_s);
    put_json(&fields, "callers", callers_to_json(row));
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct inside *inside = view->run->sections[SECTION_INSIDE];
    size_t listed = lesser(inside->count, view->bounds->functions);
    struct fields list = {json_array()};

    for (size_t i = 0; i < listed; i++)
        put_item(&list, row_to_json(&inside->functions[i], view->run));
    put_json(object, "inside", list.json);
    put_count(object, "inside_omitted", inside->count - listed);
}

const struct section inside_section = {
    .name = "inside",
    .process_size = sizeof(struct inner_edges),
    .run_size = sizeof(struct inside),
    .digest_node = inner_edges_digest,
    .merge = merge,
    .to_json = to_json,
    .text = &inside_text,
};
