/* Sorts a job's processes into runs: the ranks of one launch, the workers of another run, or many
 * launches of one program. Every order here is total, so the result does not depend on the order in
 * which uploads came. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/candidates.h"
#include "common/base/text.h"

#define RUN_MIN_CPU_S 0.1
#define FARM_MIN_SHARE 0.01  /* of the job's CPU time */
#define TASK_MIN_CPU_S 0.001 /* on average; one that uses less does little but start and end */
#define RUN_MIN_LIFE_S 0.5   /* only in a job that would otherwise have no run */

struct sorter {
    struct analysis *analysis;
    candidate_list candidates;
    double cpu_s;   /* of all processes */
    bool tells_kin; /* any of the profiles does */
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

/* Processes without a launcher come last. */
static int order_by_rank_alone(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return order_texts(a->launch, b->launch) ?: ORDER(a->row.rank, b->row.rank);
}

static int order_by_rank(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return order_by_rank_alone(left, right) ?: order_texts(a->program, b->program) ?: order_by_age(a, b);
}

/* Within a launch. */
static int order_by_program(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return order_texts(a->program, b->program)
               ?: ORDER(a->pass, b->pass) ?: ORDER(a->row.rank, b->row.rank) ?: order_by_age(a, b);
}

static int order_by_owner(const void *left, const void *right)
{
    const struct process_record *a = process_at(left);
    const struct process_record *b = process_at(right);

    return ORDER(a->owner->candidate, b->owner->candidate)
               ?: order_texts(a->program, b->program)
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
    return !process->owner && may_be_in_run(process);
}

static bool may_be_worker(const struct process_record *process)
{
    return process->owner && may_be_in_run(process);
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
        candidate.launch_size = list->kind == RUN_RANKS ? candidate.count : 1;
        if (list->kind != RUN_RANKS && candidate.members[0]->spawned)
            candidate.kind = RUN_SPAWNED;
        if (vector_push(&sorter->candidates, candidate) < 0)
            return -1;
    }
    return 0;
}

static bool in_same_run(const struct process_record *a, const struct process_record *b)
{
    return a->launch && a->program == b->program && a->pass == b->pass;
}

static bool have_same_owners(const struct process_record *a, const struct process_record *b)
{
    return a->owner->candidate == b->owner->candidate && a->program == b->program;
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
    /* A heterogeneous job numbers its ranks across its components, and each is a job of its own. */
    if (ranks > 0 && text_starts_with(processes[0]->launch, "step:") && seen <= step_tasks
        && ranks > step_tasks)
        ranks = step_tasks;
    return ranks > seen ? ranks - seen : 0;
}

static void find_passes(const struct sorter *sorter, const struct candidate *launch)
{
    struct process_record **members = launch->members;

    qsort(members, launch->count, sizeof(struct process_record *), order_by_program);
    for (size_t first = 0, end = 0; first < launch->count; first = end) {
        while (end < launch->count && members[end]->program == members[first]->program)
            end++;
        pairing_find_passes(members + first, end - first, !sorter->tells_kin);
    }
    qsort(members, launch->count, sizeof(struct process_record *), order_by_program);
}

static int add_launch(struct sorter *sorter, struct process_record **processes, size_t count)
{
    struct candidate ranks = pick(sorter, processes, count, may_be_rank);

    if (!ranks.members)
        return -1;
    ranks.missing = count_missing(processes, count);
    sorter->analysis->job.ranks_missing += ranks.missing;
    if (processes[0]->launch)
        find_passes(sorter, &ranks);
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
    for (size_t i = 0; i < sorter->candidates.count; i++) {
        for (size_t k = 0; k < sorter->candidates.items[i].count; k++)
            sorter->candidates.items[i].members[k]->candidate = i + 1;
    }
    workers.kind = RUN_FORKED;
    qsort(workers.members, workers.count, sizeof(struct process_record *), order_by_owner);
    return add_candidates(sorter, &workers, have_same_owners);
}

static bool did_work_alone(const struct process_record *process)
{
    return process->task || process->crashed || *process->mpi_library || process->row.mpi_call
           || process->row.cpu_s / process->tasks >= RUN_MIN_CPU_S;
}

/* The bar is for one rank, or a thousand ranks' `hostname` would pass it. Workers and tasks pass it
 * together, and a script's small commands only if they matter. */
static bool did_work(const struct sorter *sorter, const struct candidate *candidate)
{
    bool are_workers = candidate->kind == RUN_FORKED || candidate->kind == RUN_SPAWNED;
    double cpu_s = 0;
    double tasks = 0;

    for (size_t i = 0; i < candidate->count; i++) {
        if (!are_workers && did_work_alone(candidate->members[i]))
            return true;
        cpu_s += fmax(0, candidate->members[i]->row.cpu_s);
        tasks += candidate->members[i]->tasks;
    }
    if (candidate->kind == RUN_TASKS
        && cpu_s < fmax(FARM_MIN_SHARE * sorter->cpu_s, TASK_MIN_CPU_S * tasks))
        return false;
    return candidate->kind != RUN_RANKS && cpu_s >= RUN_MIN_CPU_S;
}

static bool lived_long(const struct sorter *sorter, const struct candidate *candidate)
{
    (void)sorter;
    for (size_t i = 0; i < candidate->count; i++) {
        if (candidate->members[i]->lives_s >= RUN_MIN_LIFE_S)
            return true;
    }
    return false;
}

static int merge_candidates(struct sorter *sorter,
                            bool (*is_run)(const struct sorter *, const struct candidate *))
{
    struct job *job = &sorter->analysis->job;
    const struct candidate *candidates = sorter->candidates.items;
    size_t count = sorter->candidates.count;
    size_t runs = 0;

    for (size_t i = 0; i < count; i++)
        runs += is_run(sorter, &candidates[i]);
    job->runs = arena_array(&sorter->analysis->arena, runs, sizeof *job->runs);
    if (!job->runs)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!is_run(sorter, &candidates[i]))
            continue;
        job->runs[job->run_count] = (struct run){
            .processes = candidates[i].members,
            .ranks = candidates[i].count + candidates[i].missing,
            .ranks_reported = candidates[i].count,
            .kind = candidates[i].kind,
            .launch_size = candidates[i].launch_size,
        };
        if (run_merge(sorter->analysis, &job->runs[job->run_count++]) < 0)
            return -1;
    }
    return 0;
}

const struct process_record *grouping_find_rank(const struct analysis *analysis, const char *launch,
                                                uint32_t rank)
{
    struct process_record wanted = {.launch = launch, .row.rank = rank};
    const struct process_record *key = &wanted;
    struct process_record **found = bsearch(&key, analysis->processes, analysis->process_count,
                                            sizeof(struct process_record *), order_by_rank_alone);

    return found ? *found : NULL;
}

int grouping_form_runs(struct analysis *analysis)
{
    struct sorter sorter = {.analysis = analysis};
    int result = 0;

    for (size_t i = 0; i < analysis->process_count; i++)
        sorter.cpu_s += fmax(0, analysis->processes[i]->row.cpu_s);
    for (size_t i = 0; i < analysis->node_count; i++)
        sorter.tells_kin |= analysis->nodes[i]->tells_kin;
    if (add_launches(&sorter) < 0
        || (sorter.tells_kin && farms_fold(&analysis->arena, &sorter.candidates) < 0)
        || add_workers(&sorter) < 0 || merge_candidates(&sorter, did_work) < 0
        || (analysis->job.run_count == 0 && merge_candidates(&sorter, lived_long) < 0))
        result = -1;
    vector_release(&sorter.candidates);
    if (result < 0)
        return -1;
    kinship_order_runs(&analysis->job, sorter.tells_kin);
    return coupling_link_runs(&analysis->job);
}
