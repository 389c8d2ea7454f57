/* Sorts a job's processes into runs: one launch of one program, across its ranks. Every order here
 * is total, so the result does not depend on the order in which uploads came. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/base/text.h"

#define RUN_MIN_CPU_S 0.1
#define RUN_MIN_LIFE_S 0.5 /* only in a job that would otherwise have no run */

/* The processes that may form one run, by rank. */
struct candidate {
    struct process_record **members;
    size_t count;
    uint32_t missing;
    bool forked;
};

struct sorter {
    struct analysis *analysis;
    VECTOR(struct candidate) candidates;
};

static const struct process_record *process_at(const void *element)
{
    return *(struct process_record *const *)element;
}

static int order_texts(const char *a, const char *b)
{
    if (a == b)
        return 0;
    return a && b ? strcmp(a, b) : a ? -1 : 1;
}

static int order_by_age(const struct process_record *a, const struct process_record *b)
{
    return ORDER(a->start_us, b->start_us)
               ?: ORDER(a->row.step_id, b->row.step_id)
               ?: order_texts(a->row.node, b->row.node)
               ?: ORDER(a - a->node->processes, b - b->node->processes);
}

/* Processes without a launcher come last. */
static int order_by_rank(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return order_texts(a->launch, b->launch)
               ?: ORDER(a->row.rank, b->row.rank)
               ?: order_texts(a->program, b->program) ?: order_by_age(a, b);
}

static int order_by_run(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return order_texts(a->program, b->program)
               ?: ORDER(a->repeat, b->repeat) ?: ORDER(a->row.rank, b->row.rank);
}

static int order_by_parent(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return ORDER(a->forked_from->candidate, b->forked_from->candidate)
               ?: ORDER(a->row.rank, b->row.rank) ?: order_by_age(a, b);
}

static bool may_be_in_run(const struct process_record *process)
{
    bool only_execed = process->row.ending.kind == ENDING__EXEC
                       && process->row.activity_s[ACTIVITY_MPI] == 0
                       && !(process->row.cpu_s >= RUN_MIN_CPU_S);

    return process->not_sampled == NOT_SAMPLED__NO && !process->plumbing && !only_execed;
}

static bool may_be_rank(const struct process_record *process)
{
    return !process->forked_from && may_be_in_run(process);
}

static bool may_be_worker(const struct process_record *process)
{
    return process->forked_from && may_be_in_run(process);
}

/* Returns the processes that pass `wanted`, in their order, in a list that lasts. */
static struct candidate pick(struct sorter *sorter, struct process_record **processes, size_t count,
                             bool (*wanted)(const struct process_record *))
{
    struct candidate picked = {
        .members = arena_array(&sorter->analysis->arena, count, sizeof(struct process_record *)),
    };

    for (size_t i = 0; picked.members && i < count; i++) {
        if (wanted(processes[i]))
            picked.members[picked.count++] = processes[i];
    }
    return picked;
}

/* Cuts a sorted list into candidates wherever two neighbours do not belong `together`. */
static int add_candidates(struct sorter *sorter, const struct candidate *list,
                          bool (*together)(const struct process_record *,
                                           const struct process_record *))
{
    for (size_t first = 0, end = 0; first < list->count; first = end) {
        struct candidate candidate = *list;

        while (++end < list->count && together(list->members[first], list->members[end]))
            continue;
        candidate.members += first;
        candidate.count = end - first;
        if (vector_push(&sorter->candidates, candidate) < 0)
            return -1;
        for (size_t i = 0; i < candidate.count; i++)
            candidate.members[i]->candidate = sorter->candidates.count;
    }
    return 0;
}

static bool in_same_run(const struct process_record *a, const struct process_record *b)
{
    return a->launch && a->program == b->program && a->repeat == b->repeat;
}

static bool have_same_parents(const struct process_record *a, const struct process_record *b)
{
    return a->forked_from->candidate == b->forked_from->candidate && a->program == b->program;
}

/* The processes are one launch's, by rank. */
static uint32_t count_missing(struct process_record **processes, size_t count)
{
    uint32_t step_tasks = processes[0]->node->upload.step_tasks;
    uint32_t ranks = 0;
    uint32_t seen = 0;

    for (size_t i = 0; i < count; i++) {
        if (processes[i]->launch_ranks > ranks)
            ranks = processes[i]->launch_ranks;
        seen += i == 0 || processes[i]->row.rank != processes[i - 1]->row.rank;
    }
    /* A heterogeneous step numbers its ranks across its components, and each is a job of its own.
     */
    if (ranks > 0 && text_starts_with(processes[0]->launch, "step:") && seen <= step_tasks
        && ranks > step_tasks)
        ranks = step_tasks;
    return ranks > seen ? ranks - seen : 0;
}

static int add_launch(struct sorter *sorter, struct process_record **processes, size_t count)
{
    struct candidate ranks = pick(sorter, processes, count, may_be_rank);

    if (!ranks.members)
        return -1;
    ranks.missing = count_missing(processes, count);
    sorter->analysis->job.ranks_missing += ranks.missing;
    for (size_t i = 1; i < ranks.count; i++) {
        const struct process_record *before = ranks.members[i - 1];

        if (before->row.rank == ranks.members[i]->row.rank
            && before->program == ranks.members[i]->program)
            ranks.members[i]->repeat = before->repeat + 1;
    }
    qsort(ranks.members, ranks.count, sizeof(struct process_record *), order_by_run);
    return add_candidates(sorter, &ranks, in_same_run);
}

static int add_launches(struct sorter *sorter)
{
    struct process_record **processes = sorter->analysis->processes;
    size_t count = sorter->analysis->process_count;

    qsort(processes, count, sizeof(struct process_record *), order_by_rank);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && processes[end]->launch == processes[first]->launch)
            end++;
        if (add_launch(sorter, processes + first, end - first) < 0)
            return -1;
    }
    return 0;
}

static int add_workers(struct sorter *sorter)
{
    struct analysis *analysis = sorter->analysis;
    struct candidate workers =
        pick(sorter, analysis->processes, analysis->process_count, may_be_worker);

    if (!workers.members)
        return -1;
    workers.forked = true;
    qsort(workers.members, workers.count, sizeof(struct process_record *), order_by_parent);
    return add_candidates(sorter, &workers, have_same_parents);
}

/* The bar is for one rank, or a thousand ranks' `hostname` would pass it. Workers share a task. */
static bool did_work(const struct candidate *candidate)
{
    double workers_cpu_s = 0;

    for (size_t i = 0; i < candidate->count; i++) {
        const struct process_record *process = candidate->members[i];

        if (candidate->forked)
            workers_cpu_s += fmax(0, process->row.cpu_s);
        else if (process->task || process->crashed || *process->mpi_library || process->row.mpi_call
                 || process->row.cpu_s >= RUN_MIN_CPU_S)
            return true;
    }
    return workers_cpu_s >= RUN_MIN_CPU_S;
}

static bool lived_long(const struct candidate *candidate)
{
    for (size_t i = 0; i < candidate->count; i++) {
        if (candidate->members[i]->row.elapsed_s >= RUN_MIN_LIFE_S)
            return true;
    }
    return false;
}

static int order_runs(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;

    return ORDER(b->cpu_s, a->cpu_s)
               ?: ORDER(a->start_us, b->start_us)
               ?: strcmp(a->launch, b->launch) ?: strcmp(a->command, b->command);
}

static int merge_candidates(struct sorter *sorter, bool (*is_run)(const struct candidate *))
{
    struct job *job = &sorter->analysis->job;
    const struct candidate *candidates = sorter->candidates.items;
    size_t count = sorter->candidates.count;
    size_t runs = 0;

    for (size_t i = 0; i < count; i++)
        runs += is_run(&candidates[i]);
    job->runs = arena_array(&sorter->analysis->arena, runs, sizeof *job->runs);
    if (!job->runs)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!is_run(&candidates[i]))
            continue;
        job->runs[job->run_count] = (struct run){
            .processes = candidates[i].members,
            .ranks = candidates[i].count + candidates[i].missing,
            .ranks_reported = candidates[i].count,
            .forked = candidates[i].forked,
        };
        if (run_merge(sorter->analysis, &job->runs[job->run_count++]) < 0)
            return -1;
    }
    qsort(job->runs, job->run_count, sizeof *job->runs, order_runs);
    return 0;
}

int grouping_form_runs(struct analysis *analysis)
{
    struct sorter sorter = {.analysis = analysis};
    int result = 0;

    if (add_launches(&sorter) < 0 || add_workers(&sorter) < 0
        || merge_candidates(&sorter, did_work) < 0
        || (analysis->job.run_count == 0 && merge_candidates(&sorter, lived_long) < 0))
        result = -1;
    vector_release(&sorter.candidates);
    return result;
}
