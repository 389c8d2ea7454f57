/* Merges the processes of one run into its rank table, groups, efficiencies and quality. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"

static void describe_run(const struct cohort *cohort, struct run *run)
{
    const struct process_record *first = cohort->members[0];

    *run = (struct run){
        .program = first->program,
        .command = first->command,
        .launch = first->launch ? first->launch : "",
        .mpi_library = "",
        .cpu_model = first->node->cpu_model,
        .forked = cohort->forked,
        .ranks = cohort->count + cohort->missing,
        .ranks_reported = cohort->count,
        .start_us = first->start_us,
    };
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

        run->compute_s += row->compute_s / ranks;
        run->mpi_s += row->mpi_s / ranks;
        run->io_s += row->io_s / ranks;
        run->idle_s += row->idle_s / ranks;
        run->core_wait_s += row->core_wait_s / ranks;
        if (!isnan(row->peak_rss_kib))
            tally_add(&memory, row->peak_rss_kib, row->rank);
    }
    run->time_s = run->compute_s + run->mpi_s + run->io_s + run->idle_s;
    run->peak_rss_kib = tally_spread(&memory, memory.count);
}

static struct sampling judge_quality(const struct cohort *cohort, struct run *run)
{
    struct quality *quality = &run->quality;
    uint64_t main_samples = 0;
    double sampled_cpu_s = 0;

    quality->lowest_rate_hz = UINT32_MAX;
    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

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
    return sampling_of(cohort->count, main_samples
                                          ? run->time_s * run->ranks_reported / (double)main_samples
                                          : NAN);
}

/* The run's time is its longest rank's, without the wait for a core: a busy node is not MPI. */
static void judge_balance(const struct sampling *sampling, struct run *run)
{
    struct tally useful = {0};
    double longest_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct rank_row *row = &run->rank_rows[i];
        double useful_s = row->compute_s + row->io_s + row->idle_s;

        tally_add(&useful, useful_s, row->rank);
        longest_s = fmax(longest_s, useful_s + row->mpi_s);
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

static void merge_groups(const struct cohort *cohort, const struct sampling *sampling,
                         struct run *run)
{
    for (int group = 0; group < GROUP_COUNT; group++) {
        struct group_row row = {.group = (enum group)group};
        struct tally tally = {0};

        for (size_t i = 0; i < cohort->count; i++)
            tally_add(&tally, cohort->members[i]->group_s[group], run->rank_rows[i].rank);
        row.self_s = tally_spread(&tally, tally.count);
        row.imbalance = imbalance_of(&row.self_s, sampling);
        if (row.self_s.max > 0)
            run->groups[run->group_count++] = row;
    }
    qsort(run->groups, run->group_count, sizeof *run->groups, order_groups);
}

int run_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    struct sampling sampling;

    describe_run(cohort, run);
    run->rank_rows = arena_array(&analysis->arena, cohort->count, sizeof *run->rank_rows);
    if (!run->rank_rows)
        return -1;
    for (size_t i = 0; i < cohort->count; i++)
        add_rank(cohort->members[i], i, run);
    run->elapsed_s = seconds_of(run->end_us - run->start_us);
    average_ranks(run);
    sampling = judge_quality(cohort, run);
    judge_balance(&sampling, run);
    merge_groups(cohort, &sampling, run);
    workload_merge(analysis, cohort, run);
    if (named_regions_merge(analysis, cohort, run) < 0
        || functions_merge(analysis, cohort, &sampling, run) < 0
        || resources_merge(analysis, cohort, run) < 0 || threads_merge(analysis, cohort, run) < 0
        || callers_merge(analysis, cohort, run) < 0 || lines_merge(analysis, cohort, run) < 0
        || stacks_merge(analysis, cohort, run) < 0 || libraries_merge(analysis, cohort, run) < 0)
        return -1;
    return timeline_merge(analysis, cohort, run) < 0 ? -1 : ledgers_merge(analysis, cohort, run);
}
