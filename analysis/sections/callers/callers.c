/* Who calls whom, in the main threads. A node's ranks of one run are added up as they arrive, so
 * this takes no memory for each rank. */
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"

#define EDGES_PER_NODE 2000

struct walk {
    const struct charged_call *calls;
    uint64_t *total_us;    /* by call; zero between runs */
    struct buffer touched; /* of call numbers */
};

static int add_thread(struct walk *walk, const ProfileThread *thread, uint64_t *self_us,
                      struct buffer *stacks)
{
    uint32_t stack = 0;

    for (size_t i = 0; i < thread->n_call_step; i++) {
        uint64_t us = thread->call_cpu_us[i] + thread->call_blocked_us[i];
        uint32_t call = walk->calls[stack += thread->call_step[i]].charged;

        if (us > 0 && self_us[call] == 0 && buffer_append(stacks, &call, sizeof call) < 0)
            return -1;
        self_us[call] += us;
    }
    return 0;
}

static int add_outwards(struct walk *walk, uint32_t call, uint64_t us)
{
    for (; walk->calls[call].caller; call = walk->calls[call].caller) {
        if (walk->total_us[call] == 0 && buffer_append(&walk->touched, &call, sizeof call) < 0)
            return -1;
        walk->total_us[call] += us;
    }
    return 0;
}

/* Only a function's outermost call counts, so that its callers add up to its total time. */
static bool is_reentry(const struct charged_call *calls, uint32_t call)
{
    uint32_t outer = calls[call].caller;

    while (outer && calls[outer].function != calls[call].function)
        outer = calls[outer].caller;
    return outer != 0;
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

static int keep_edges(struct walk *walk, struct arena *arena, struct process_record *leader)
{
    const uint32_t *touched = (const uint32_t *)walk->touched.data;
    size_t touched_count = walk->touched.size / sizeof *touched;
    struct edge *edges = calloc(touched_count + 1, sizeof *edges);
    size_t count = 0;

    if (!edges)
        return -1;
    for (size_t i = 0; i < touched_count; i++) {
        const struct charged_call *call = &walk->calls[touched[i]];

        if (!is_reentry(walk->calls, touched[i]))
            edges[count++] = (struct edge){walk->calls[call->caller].function, call->function,
                                           walk->total_us[touched[i]]};
        walk->total_us[touched[i]] = 0;
    }
    walk->touched.size = 0;
    count = fold_edges(edges, count);
    qsort(edges, count, sizeof *edges, order_by_time);
    leader->edge_count = count < EDGES_PER_NODE ? (uint32_t)count : EDGES_PER_NODE;
    leader->edges = arena_array(arena, leader->edge_count, sizeof *edges);
    if (leader->edges)
        memcpy(leader->edges, edges, leader->edge_count * sizeof *edges);
    free(edges);
    return leader->edges ? 0 : -1;
}

static int walk_run(struct walk *walk, const NodeProfile *profile, const uint32_t *followers,
                    uint32_t leader, uint64_t *self_us)
{
    struct buffer stacks = {0};
    uint32_t index = leader;
    int result = 0;

    do {
        if (profile->processes[index]->n_threads > 0)
            result |= add_thread(walk, profile->processes[index]->threads[0], self_us, &stacks);
    } while ((index = followers[index]));
    for (size_t i = 0; i < stacks.size / sizeof(uint32_t); i++) {
        uint32_t call = ((const uint32_t *)stacks.data)[i];

        result |= add_outwards(walk, call, self_us[call]);
        self_us[call] = 0;
    }
    buffer_release(&stacks);
    return result;
}

int callers_of_node(struct analysis *analysis, const NodeProfile *profile,
                    const struct charged_call *calls, const uint32_t *followers,
                    struct node_record *node)
{
    struct walk walk = {calls, calloc(profile->n_call_parent + 1, sizeof(uint64_t)), {0}};
    uint64_t *self_us = calloc(profile->n_call_parent + 1, sizeof *self_us);
    int result = walk.total_us && self_us ? 0 : -1;

    for (uint32_t i = 0; result == 0 && i < profile->n_processes; i++) {
        if (!profile->processes[i]->leader && !node->processes[i].plumbing) {
            result = walk_run(&walk, profile, followers, i, self_us);
            result |= keep_edges(&walk, &analysis->arena, &node->processes[i]);
        }
    }
    buffer_release(&walk.touched);
    free(walk.total_us);
    free(self_us);
    return result;
}

static int order_calls(const void *left, const void *right)
{
    const struct call_row *a = left;
    const struct call_row *b = right;

    return ORDER(b->mean_s, a->mean_s)
               ?: strcmp(a->caller, b->caller) ?: strcmp(a->callee, b->callee) ?: ORDER(a->group, b->group);
}

int callers_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    struct buffer all = {0};
    struct edge *edges;
    int result = buffer_append(&all, "", 0);

    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        if (process->edge_count > 0)
            result |= buffer_append(&all, process->edges, process->edge_count * sizeof *edges);
    }
    edges = (struct edge *)all.data;
    if (result == 0) {
        run->call_count = fold_edges(edges, all.size / sizeof *edges);
        run->calls = arena_array(&analysis->arena, run->call_count, sizeof *run->calls);
    }
    for (size_t i = 0; run->calls && i < run->call_count; i++)
        run->calls[i] = (struct call_row){
            .caller = functions[edges[i].caller].name,
            .callee = functions[edges[i].callee].name,
            .group = functions[edges[i].callee].group,
            .from_interpreter = functions[edges[i].caller].group == GROUP_PYTHON,
            .mean_s = seconds_of(edges[i].us) / run->ranks_reported,
        };
    buffer_release(&all);
    if (!run->calls)
        return -1;
    qsort(run->calls, run->call_count, sizeof *run->calls, order_calls);
    return 0;
}
