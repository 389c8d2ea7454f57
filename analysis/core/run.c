/* Merges the processes of one run into its rank table, groups, efficiencies and quality. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/section.h"

#define BLOCKING_MIN_SHARE 0.02
#define BLOCKING_MAX_MPI_RATIO 0.5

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

/* A pool that has lost a worker, as to the kernel's OOM killer, tells the others to end. */
static bool tells_more(const struct run *run, struct ending ending)
{
    if (ending_weight(ending) != ending_weight(run->ending))
        return ending_weight(ending) > ending_weight(run->ending);
    return !run_has_ranks(run) && ending.kind == ENDING__SIGNAL && ending.code == SIGKILL
           && run->ending.code == SIGTERM;
}

static void add_rank(struct process_record *process, size_t index, struct run *run)
{
    struct rank_row *row = &run->rank_rows[index];

    process->run = run;
    *row = process->row;
    if (!run_has_ranks(run))
        row->rank = index;
    /* A worker inherits its parent's libraries, whether or not it calls them. */
    if (!*run->mpi_library && (run->kind != RUN_FORKED || row->mpi_call))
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
    if (index == 0 || tells_more(run, row->ending)) {
        run->ending = row->ending;
        run->ending_rank = row->rank;
    }
    run->cpu_s += fmax(0, row->cpu_s);
}

static void count_followers(const struct run *run)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        struct process_record *leader = run->processes[i]->leader;

        leader->led_in_run += leader->run == run;
    }
}

static void average_ranks(struct run *run)
{
    struct tally memory = {0};
    double ranks = run->ranks_reported;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct rank_row *row = &run->rank_rows[i];

        for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
            run->activity_s[activity] += row->activity_s[activity] / ranks;
        run->delegated_s += run->processes[i]->delegation.seconds / ranks;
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
    uint64_t rank_samples = 0;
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
        rank_samples += process->rank_samples;
        sampled_cpu_s += process->sampled_cpu_s;
    }
    quality->rate_hz =
        quality->samples && sampled_cpu_s > 0 ? (double)quality->samples / sampled_cpu_s : NAN;
    quality->share_error_pct = share_error_pct(rank_samples);
    return sampling_of(run->ranks_reported,
                       rank_samples ? run->time_s * run->ranks_reported / (double)rank_samples
                                    : NAN);
}

static double useful_time(const struct run *run, const struct rank_row *row)
{
    return activities_useful(row->activity_s) - (run->waits_by_blocking ? row->waiting_s : 0);
}

/* Ranks that do not wait for each other in MPI wait in a blocking call, as with Gloo, sockets or
 * semaphores. With a GPU, that is also how a rank waits for its own work. */
static bool waits_by_blocking(const struct run *run)
{
    double waiting_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++)
        waiting_s += run->rank_rows[i].waiting_s / run->ranks_reported;
    return run->launch_size > 1 && !*run->gpu_library
           && waiting_s > BLOCKING_MIN_SHARE * run->time_s
           && run->activity_s[ACTIVITY_MPI] < BLOCKING_MAX_MPI_RATIO * waiting_s;
}

/* Of the ranks of one launch. */
struct balance {
    double most_s;    /* of useful time */
    double longest_s; /* of any time but the wait for a core: a busy node is not MPI */
};

static struct balance balance_of(const struct run *run, size_t first, size_t count)
{
    struct balance balance = {0};

    for (const struct rank_row *row = run->rank_rows + first; row < run->rank_rows + first + count;
         row++) {
        balance.most_s = fmax(balance.most_s, useful_time(run, row));
        balance.longest_s = fmax(balance.longest_s, activities_useful(row->activity_s)
                                                        + row->activity_s[ACTIVITY_MPI]);
    }
    return balance;
}

/* The ranks of a loop's launch wait for that launch's slowest, and for no other's. */
static void judge_balance(const struct sampling *sampling, struct run *run)
{
    size_t size = run->launch_size > 1 ? run->launch_size : run->ranks_reported;
    double launches = (double)run->ranks_reported / (double)size;
    struct sampling of_launch = sampling_of(size, sampling->period_s);
    struct tally useful = {0};
    double most_s = 0;
    double longest_s = 0;

    run->waits_by_blocking = waits_by_blocking(run);
    for (size_t i = 0; i < run->ranks_reported; i++)
        tally_add(&useful, useful_time(run, &run->rank_rows[i]), run->rank_rows[i].rank);
    for (size_t first = 0; first < run->ranks_reported; first += size) {
        struct balance balance = balance_of(run, first, size);

        most_s += balance.most_s / launches;
        longest_s += balance.longest_s / launches;
    }
    run->useful_s = tally_spread(&useful, useful.count);
    most_s = fmax(most_s, run->useful_s.mean);
    run->imbalance =
        imbalance_of(&(struct spread){.mean = run->useful_s.mean, .max = most_s}, &of_launch);
    run->load_balance = most_s > 0 ? run->useful_s.mean / most_s : NAN;
    run->communication_efficiency = longest_s > 0 ? fmin(1, most_s / longest_s) : NAN;
    run->parallel_efficiency = longest_s > 0 ? fmin(1, run->useful_s.mean / longest_s) : NAN;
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
    if (concurrency_measure(run) < 0)
        return -1;
    run->working_threads = (uint32_t)fmax(1, round(run->working_threads / run_turns(run)));
    count_followers(run);
    average_ranks(run);
    sampling = judge_quality(run);
    judge_balance(&sampling, run);
    merge_groups(&sampling, run);
    if (functions_merge(analysis, &sampling, run) < 0)
        return -1;
    return merge_sections(analysis, run);
}
