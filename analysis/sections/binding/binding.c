#include "analysis/sections/binding/binding.h"

#include <string.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/survey.h"

/* So many more runnable threads than CPUs is no passing thing. */
#define CROWDED_RATIO 1.25

struct process_binding {
    const char *cpus; /* as "0-3,8", or ""; equal lists have equal pointers */
    uint32_t cpu_count;
};

static struct process_binding *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_BINDING);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    *data_of(digestion->record) = (struct process_binding){
        .cpus = catalog_text(analysis->catalog, digestion->process->cpus),
        .cpu_count = digestion->process->cpu_count,
    };
    return 0;
}

static bool share_cpus(const struct process_record *a, const struct process_record *b)
{
    return a->row.node == b->row.node && data_of(a)->cpus == data_of(b)->cpus;
}

static int order_by_place(const void *left, const void *right)
{
    const struct process_record *a = *(struct process_record *const *)left;
    const struct process_record *b = *(struct process_record *const *)right;

    return strcmp(a->row.node, b->row.node)
               ?: strcmp(data_of(a)->cpus, data_of(b)->cpus) ?: ORDER(a->row.rank, b->row.rank);
}

/* The processes are those of one node that may run on the same CPUs. Waiting for a core may be a
 * neighbour's fault, but more runnable threads than CPUs is the run's own doing. */
static void judge_sharing(struct process_record *const *processes, size_t count, struct run *run)
{
    const struct process_record *first = processes[0];
    struct crowding crowding = {.node = first->row.node,
                                .cpus = data_of(first)->cpus,
                                .cpu_count = data_of(first)->cpu_count,
                                .allocated_cpus = first->node->upload.node_cpus,
                                .ranks = (uint32_t)count};
    struct crowding *worst = run->sections[SECTION_BINDING];
    double runnable = 0;

    for (size_t i = 0; i < count; i++) {
        runnable += process_threads_of(processes[i])->runnable_s / run_sampled_elapsed_s(run);
        crowding.threads += processes[i]->row.threads;
    }
    /* Of tasks that take turns, only some are there at once. */
    crowding.ranks = (uint32_t)ceil(crowding.ranks / run_turns(run));
    crowding.threads = (uint32_t)ceil(crowding.threads / run_turns(run));
    if (crowding.cpu_count == 0 || !(runnable > CROWDED_RATIO * crowding.cpu_count))
        return;
    crowding.waiting_share = 1 - crowding.cpu_count / runnable;
    if (crowding.waiting_share > worst->waiting_share)
        *worst = crowding;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct process_record **sorted = run_sorted_processes(run, order_by_place);

    (void)analysis;
    if (!sorted)
        return -1;
    for (size_t first = 0, end = 0; first < run->ranks_reported; first = end) {
        while (end < run->ranks_reported && share_cpus(sorted[first], sorted[end]))
            end++;
        judge_sharing(sorted + first, end - first, run);
    }
    free(sorted);
    return 0;
}

static void rank_to_json(struct fields *object, const struct process_record *process)
{
    put_text(object, "cpus", data_of(process)->cpus);
}

const struct section binding_section = {
    .name = "binding",
    .process_size = sizeof(struct process_binding),
    .run_size = sizeof(struct crowding),
    .digest = digest,
    .merge = merge,
    .rank_to_json = rank_to_json,
    .text = &binding_text,
};
