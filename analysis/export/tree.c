#include "analysis/export/tree.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/core/stats.h"
#include "analysis/report/fields.h"
#include "analysis/sections/timeline/timeline.h"
#include "common/base/arena.h"
#include "common/base/order.h"
#include "common/base/vector.h"

#define MOST_NODES 200000 /* in memory; further ones count as smaller calls */
#define MOST_SLICES (LIMIT_TICKS / TICKS_PER_MARK)
#define SMALLER_CALLS UINT32_MAX /* in place of a function's number */
#define ROOT 0

/* A node follows its parent in the tree's list. */
struct node {
    uint32_t function;
    uint32_t parent;
    uint32_t depth;
    uint32_t first_child; /* these two link only the nodes that are shown */
    uint32_t next_sibling;
    uint32_t shown_as; /* the node that takes its time */
    double self_s;
    double weight; /* all the time in it and below it, by samples and by ticks */
    double *slices_s;
};

struct tree {
    const struct tree_options *options;
    const struct run *run;
    VECTOR(struct node) nodes;
    json_t *children;  /* their numbers, by parent and function */
    uint32_t *of_call; /* the node of each call of the profile at hand */
    const struct known_function *functions;
    struct arena arena;
    uint32_t timed_ranks;
    bool failed;
};

static uint32_t add_node(struct tree *tree, struct node node)
{
    if (vector_push(&tree->nodes, node) < 0) {
        tree->failed = true;
        return ROOT;
    }
    return tree->nodes.count - 1;
}

static uint32_t find_child(const struct tree *tree, uint32_t parent, uint32_t function,
                           char key[24])
{
    snprintf(key, 24, "%x %x", parent, function);
    return (uint32_t)json_integer_value(json_object_get(tree->children, key));
}

static uint32_t child_of(struct tree *tree, uint32_t parent, uint32_t function)
{
    char key[24];
    uint32_t child = find_child(tree, parent, function, key);

    if (tree->nodes.items[parent].function == SMALLER_CALLS)
        return parent;
    if (!child && tree->nodes.count >= MOST_NODES) {
        function = SMALLER_CALLS;
        child = find_child(tree, parent, function, key);
    }
    if (child)
        return child;
    child = add_node(tree, (struct node){.function = function,
                                         .parent = parent,
                                         .depth = tree->nodes.items[parent].depth + 1});
    tree->failed |= json_object_set_new_nocheck(tree->children, key, json_integer(child)) < 0;
    return child;
}

static uint32_t place_call(struct tree *tree, const struct exported_thread *first, uint32_t number)
{
    const struct charged_call *call = &first->calls[number];
    uint32_t raw_parent = tree->of_call[first->profile->call_parent[number - 1]];

    if (tree->options->raw)
        return first->functions[call->function].ours ? raw_parent
                                                     : child_of(tree, raw_parent, call->function);
    if (call->charged != number)
        return tree->of_call[call->charged];
    return child_of(tree, tree->of_call[call->caller], call->function);
}

static int check(const struct tree *tree, struct error *err)
{
    return tree->failed ? error_set(err, "out of memory for a call tree") : 0;
}

static int add_profile(void *context, const struct exported_thread *first, struct error *err)
{
    struct tree *tree = context;

    free(tree->of_call);
    tree->of_call = calloc(first->profile->n_call_parent + 1, sizeof *tree->of_call);
    tree->failed |= !tree->of_call;
    tree->functions = first->functions;
    for (uint32_t call = 1; tree->of_call && call <= first->profile->n_call_parent; call++)
        tree->of_call[call] = place_call(tree, first, call);
    return check(tree, err);
}

/* Valid until the next node is added. */
static struct node *node_for(struct tree *tree, const struct exported_thread *thread, uint32_t call,
                             bool blocked)
{
    uint32_t off_cpu =
        thread->core_wait_known ? FUNCTION_UNPLACED_BLOCKED : FUNCTION_UNPLACED_OFF_CPU;
    uint32_t number =
        tree->of_call[call] ?: child_of(tree, ROOT, blocked ? off_cpu : FUNCTION_UNPLACED_CPU);

    return &tree->nodes.items[number];
}

static void add_to_slice(struct tree *tree, struct node *node, size_t slice, double seconds)
{
    if (!node->slices_s)
        node->slices_s = arena_array(&tree->arena, MOST_SLICES, sizeof *node->slices_s);
    if (node->slices_s)
        node->slices_s[slice] += seconds;
    tree->failed |= !node->slices_s;
}

static void add_ticks(struct tree *tree, const struct exported_thread *thread)
{
    const ProfileTimeline *timeline = thread->timeline;
    double tick_s = seconds_of(timeline->tick_us);

    tree->timed_ranks++;
    for (size_t i = 0; i < timeline->n_ticks; i++) {
        uint32_t tick = timeline->ticks[i];
        size_t slice =
            (size_t)fmin(((double)i + 0.5) * tick_s / timeline_of(tree->run)->slice_s, LIMIT_TICKS);

        if (tick != 0 && slice < MOST_SLICES) {
            struct node *node = node_for(tree, thread, tick / 2, tick % 2);

            node->weight += tick_s;
            add_to_slice(tree, node, slice, tick_s);
        }
    }
}

static int add_thread(void *context, const struct exported_thread *thread, struct error *err)
{
    struct tree *tree = context;
    bool all_threads = tree->options->all_threads;

    if (thread->thread > 0 && !all_threads)
        return 0;
    for (size_t i = 0; i < thread->stack_count; i++) {
        const struct exported_stack *stack = &thread->stacks[i];

        node_for(tree, thread, stack->call, false)->self_s += seconds_of(stack->cpu_us);
        if (!all_threads && stack->time_us > stack->cpu_us)
            node_for(tree, thread, stack->call, true)->self_s +=
                seconds_of(stack->time_us - stack->cpu_us);
    }
    if (!all_threads && thread->timeline && thread->timeline->n_ticks > 0)
        add_ticks(tree, thread);
    return check(tree, err);
}

static int order_falling(const void *left, const void *right)
{
    return ORDER(*(const double *)right, *(const double *)left);
}

/* Returns the weight that a node must exceed to be shown. */
static double weigh(struct tree *tree)
{
    double *weights = arena_array(&tree->arena, tree->nodes.count, sizeof *weights);

    tree->failed |= !weights;
    if (!weights)
        return 0;
    for (uint32_t i = tree->nodes.count - 1; i > ROOT; i--) {
        weights[i] = tree->nodes.items[i].weight += tree->nodes.items[i].self_s;
        tree->nodes.items[tree->nodes.items[i].parent].weight += weights[i];
    }
    qsort(weights, tree->nodes.count, sizeof *weights, order_falling);
    return tree->nodes.count > TREE_MOST_CALLS ? weights[TREE_MOST_CALLS] : 0;
}

static void show(struct tree *tree, uint32_t number)
{
    struct node *node = &tree->nodes.items[number];

    if (node->shown_as == number)
        return;
    node->shown_as = number;
    node->next_sibling = tree->nodes.items[node->parent].first_child;
    tree->nodes.items[node->parent].first_child = number;
}

static void fold_into_smaller_calls(struct tree *tree, uint32_t number)
{
    uint32_t home =
        child_of(tree, tree->nodes.items[tree->nodes.items[number].parent].shown_as, SMALLER_CALLS);
    struct node *node = &tree->nodes.items[number];

    show(tree, home);
    node->shown_as = home;
    if (home == number)
        return;
    tree->nodes.items[home].self_s += node->self_s;
    for (size_t slice = 0; node->slices_s && slice < MOST_SLICES; slice++)
        add_to_slice(tree, &tree->nodes.items[home], slice, node->slices_s[slice]);
}

static void choose_nodes(struct tree *tree)
{
    double least = weigh(tree);

    for (uint32_t i = ROOT + 1; i < tree->nodes.count; i++) {
        if (tree->nodes.items[i].weight > least)
            show(tree, i);
        else if (tree->nodes.items[i].weight > 0)
            fold_into_smaller_calls(tree, i);
    }
}

/* Depth first. After the last one comes the root. */
static uint32_t next_shown(const struct tree *tree, uint32_t number)
{
    if (tree->nodes.items[number].first_child)
        return tree->nodes.items[number].first_child;
    while (number != ROOT && !tree->nodes.items[number].next_sibling)
        number = tree->nodes.items[number].parent;
    return tree->nodes.items[number].next_sibling;
}

/* Returns the function's place in `list`. `places` has those that are there already. */
static json_t *list_function(const struct tree *tree, uint32_t number, json_t *places,
                             struct fields *list)
{
    static const struct known_function smaller = {"[smaller calls]", "", .group = GROUP_ETC};
    const struct known_function *function =
        number == SMALLER_CALLS ? &smaller : &tree->functions[number];
    char key[16];

    snprintf(key, sizeof key, "%x", number);
    if (!json_object_get(places, key)) {
        struct fields fields = {json_object()};

        put_json(&fields, "name", json_string(function->name));
        put_text(&fields, "library", function->library);
        put_text(&fields, "group", group_name(function->group));
        json_object_set_new(places, key, json_integer((json_int_t)json_array_size(list->json)));
        put_item(list, fields.json);
    }
    return json_incref(json_object_get(places, key));
}

static json_t *slices_to_json(const struct tree *tree, const struct node *node)
{
    struct fields list = {node->slices_s ? json_array() : json_null()};

    for (size_t i = 0; node->slices_s && i < timeline_of(tree->run)->count && i < MOST_SLICES; i++)
        put_item(&list, figure_to_json(node->slices_s[i] / tree->timed_ranks));
    return list.json;
}

static json_t *describe(const struct tree *tree)
{
    uint32_t ranks = tree->options->rank ? 1 : tree->run->ranks_reported;
    struct fields answer = {json_object()};
    struct fields functions = {json_array()};
    struct fields calls = {json_array()};
    json_t *places = json_object();

    for (uint32_t i = next_shown(tree, ROOT); i != ROOT; i = next_shown(tree, i)) {
        const struct node *node = &tree->nodes.items[i];
        struct fields call = {json_object()};

        put_count(&call, "depth", node->depth - 1);
        put_json(&call, "function", list_function(tree, node->function, places, &functions));
        put_figure(&call, "self_s", node->self_s / ranks);
        put_json(&call, "slices_s", slices_to_json(tree, node));
        put_item(&calls, call.json);
    }
    json_decref(places);
    put_figure(&answer, "start", seconds_of(tree->run->start_us));
    put_count(&answer, "ranks", ranks);
    put_figure(&answer, "slice_s", tree->timed_ranks ? timeline_of(tree->run)->slice_s : NAN);
    put_json(&answer, "functions", functions.json);
    put_json(&answer, "calls", calls.json);
    return answer.json;
}

static json_t *grow(struct tree *tree, struct exporter *exporter, struct error *err)
{
    static const struct export_format visitor = {.add_node = add_profile, .add_thread = add_thread};
    json_t *answer;

    add_node(tree, (struct node){0});
    if (check(tree, err) < 0 || exporter_visit(exporter, &visitor, tree, err) < 0)
        return NULL;
    choose_nodes(tree);
    answer = tree->failed ? NULL : describe(tree);
    tree->failed = !answer;
    check(tree, err);
    return answer;
}

json_t *tree_to_json(struct exporter *exporter, const struct tree_options *options,
                     struct error *err)
{
    struct tree tree = {.options = options};
    json_t *answer;

    if (exporter_choose(exporter, options->run, options->rank, err) < 0
        || (options->gpu && exporter_choose_gpu(exporter, err) < 0))
        return NULL;
    tree.run = &exporter_job(exporter)->runs[options->run - 1];
    tree.children = json_object();
    answer = grow(&tree, exporter, err);
    json_decref(tree.children);
    free(tree.of_call);
    arena_release(&tree.arena);
    vector_release(&tree.nodes);
    return answer;
}
