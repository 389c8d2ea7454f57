/* Merges the processes of one run into its rank table, groups, efficiencies and quality. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/section.h"

static void describe_run(struct run *run)
{
    const struct process_record *first = run->processes[0];

    run->program = first->program;
    run->command = first->command;
    run->launch = first->launch ? first->launch : "";
    run->mpi_library = "";
    run->gpu_library = "";
    run->start_us = first->start_us;
}

static void add_rank(struct process_record *process, size_t index, struct run *run)
{
    struct rank_row *row = &run->rank_rows[index];

    process->in_run = true;
    *row = process->row;
    if (run->forked)
        row->rank = index;
    /* A worker inherits its parent's libraries, whether or not it calls them. */
    if (!*run->mpi_library && (!run->forked || row->mpi_call))
        run->mpi_library = process->mpi_library;
    run->uses_mpi |= *run->mpi_library || row->mpi_call;
    if (!*run->gpu_library)
        run->gpu_library = process->gpu_library;
    run->working_threads += row->threads;
    if (row->threads > run->threads)
        run->threads = row->threads;
    if (process->start_us < run->start_us)
        run->start_us = process->start_us;
    if (process->end_us > run->end_us)
        run->end_us = process->end_us;
    if (index == 0 || ending_weight(row->ending) > ending_weight(run->ending)) {
        run->ending = row->ending;
        run->ending_rank = row->rank;
    }
    run->cpu_s += fmax(0, row->cpu_s);
}

static void average_ranks(struct run *run)
{
    struct tally memory = {0};
    double ranks = run->ranks_reported;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct rank_row *row = &run->rank_rows[i];

        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            run->activity_s[activity] += row->activity_s[activity] / ranks;
        run->core_wait_s += row->core_wait_s / ranks;
        if (!isnan(row->peak_rss_kib))
            tally_add(&memory, row->peak_rss_kib, row->rank);
    }
    run->time_s = activities_sum(run->activity_s);
    run->peak_rss_kib = tally_spread(&memory, memory.count);
}

static struct sampling judge_quality(struct run *run)
{
    struct quality *quality = &run->quality;
    uint64_t main_samples = 0;
    double sampled_cpu_s = 0;

    quality->lowest_rate_hz = UINT32_MAX;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        quality->samples += process->quality.samples;
        quality->blocked_samples += process->quality.blocked_samples;
        quality->samples_dropped += process->quality.samples_dropped;
        quality->stacks_cut += process->quality.stacks_cut;
        quality->threads_not_sampled += process->quality.threads_not_sampled;
        if (process->node->rate_hz > quality->asked_rate_hz)
            quality->asked_rate_hz = process->node->rate_hz;
        if (process->node->lowest_rate_hz < quality->lowest_rate_hz)
            quality->lowest_rate_hz = process->node->lowest_rate_hz;
        main_samples += process->main_samples;
        sampled_cpu_s += process->sampled_cpu_s;
    }
    quality->rate_hz =
        quality->samples && sampled_cpu_s > 0 ? (double)quality->samples / sampled_cpu_s : NAN;
    quality->share_error_pct = share_error_pct(main_samples);
    return sampling_of(run->ranks_reported,
                       main_samples ? run->time_s * run->ranks_reported / (double)main_samples
                                    : NAN);
}

/* The run's time is its longest rank's, without the wait for a core: a busy node is not MPI. */
static void judge_balance(const struct sampling *sampling, struct run *run)
{
    struct tally useful = {0};
    double longest_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct rank_row *row = &run->rank_rows[i];
        double useful_s = activities_useful(row->activity_s);

        tally_add(&useful, useful_s, row->rank);
        longest_s = fmax(longest_s, useful_s + row->activity_s[ACTIVITY_MPI]);
    }
    run->useful_s = tally_spread(&useful, useful.count);
    run->imbalance = imbalance_of(&run->useful_s, sampling);
    run->load_balance = run->useful_s.max > 0 ? run->useful_s.mean / run->useful_s.max : NAN;
    run->communication_efficiency = longest_s > 0 ? run->useful_s.max / longest_s : NAN;
    run->parallel_efficiency = longest_s > 0 ? run->useful_s.mean / longest_s : NAN;
}

static int order_groups(const void *left, const void *right)
{
    const struct group_row *a = left;
    const struct group_row *b = right;

    return ORDER(b->self_s.mean, a->self_s.mean) ?: ORDER(a->group, b->group);
}

static void merge_groups(const struct sampling *sampling, struct run *run)
{
    for (int group = 0; group < GROUP_COUNT; group++) {
        struct group_row row = {.group = (enum group)group};
        struct tally tally = {0};

        for (size_t i = 0; i < run->ranks_reported; i++)
            tally_add(&tally, run->processes[i]->group_s[group], run->rank_rows[i].rank);
        row.self_s = tally_spread(&tally, tally.count);
        row.imbalance = imbalance_of(&row.self_s, sampling);
        if (row.self_s.max > 0)
            run->groups[run->group_count++] = row;
    }
    qsort(run->groups, run->group_count, sizeof *run->groups, order_groups);
}

struct process_record **run_sorted_processes(const struct run *run,
                                             int (*order)(const void *, const void *))
{
    const size_t size = sizeof(struct process_record *);
    struct process_record **sorted = calloc(run->ranks_reported, size);

    if (sorted) {
        memcpy(sorted, run->processes, run->ranks_reported * size);
        qsort(sorted, run->ranks_reported, size, order);
    }
    return sorted;
}

static int merge_sections(struct analysis *analysis, struct run *run)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        run->sections[id] = arena_array(&analysis->arena, 1, sections[id]->run_size);
        if (!run->sections[id] || (sections[id]->merge && sections[id]->merge(analysis, run) < 0))
            return -1;
    }
    return 0;
}

int run_merge(struct analysis *analysis, struct run *run)
{
    struct sampling sampling;

    describe_run(run);
    run->rank_rows = arena_array(&analysis->arena, run->ranks_reported, sizeof *run->rank_rows);
    if (!run->rank_rows)
        return -1;
    for (size_t i = 0; i < run->ranks_reported; i++)
        add_rank(run->processes[i], i, run);
    run->elapsed_s = seconds_of(run->end_us - run->start_us);
    average_ranks(run);
    sampling = judge_quality(run);
    judge_balance(&sampling, run);
    merge_groups(&sampling, run);
    if (functions_merge(analysis, &sampling, run) < 0)
        return -1;
    return merge_sections(analysis, run);
}
