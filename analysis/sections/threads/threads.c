/* What each thread of a process did, how evenly OpenMP's regions kept them busy, and the same
 * across a run's ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"

#define REGIONS_MAX 64
#define WORKER_MIN_SHARE 0.02 /* of its process's life */

struct survey {
    const struct charged_call *calls;
    const struct known_function *functions;
    struct process_record *record;

    struct region_time regions[REGIONS_MAX]; /* mean_s holds the sum until the end */
    uint32_t region_count;
    uint32_t team_size; /* threads that were seen in OpenMP's runtime or regions */
    double serial_s;
    double heaviest_serial_s;
    uint32_t serial_function;

    /* Of the thread at hand. */
    double in_region_s[REGIONS_MAX];
    double heaviest_s;
    bool in_team;
};

static void add_to_region(struct survey *survey, uint32_t function, double seconds, bool waiting)
{
    uint32_t i = 0;

    while (i < survey->region_count && survey->regions[i].function != function)
        i++;
    if (i == REGIONS_MAX)
        return;
    survey->region_count += i == survey->region_count;
    survey->regions[i].function = function;
    survey->in_region_s[i] += waiting ? 0 : seconds;
}

/* BLAS and FFT libraries may have threads of their own, and MPI is nothing to share out. */
static void add_serial(struct survey *survey, uint32_t function, double seconds)
{
    enum group group = survey->functions[function].group;

    if (group == GROUP_OMP || group == GROUP_MPI || group == GROUP_BLAS || group == GROUP_FFT)
        return;
    survey->serial_s += seconds;
    if (seconds > survey->heaviest_serial_s) {
        survey->heaviest_serial_s = seconds;
        survey->serial_function = function;
    }
}

static void add_stack(struct survey *survey, struct thread_time *time, uint32_t stack, double cpu_s,
                      double blocked_s)
{
    const struct charged_call *call = &survey->calls[stack];
    uint32_t function = survey->calls[call->charged].function;
    enum group group = survey->functions[function].group;

    survey->in_team |= group == GROUP_OMP || call->region;
    if (group == GROUP_OMP) {
        time->spin_s += (float)cpu_s;
    } else if (cpu_s > survey->heaviest_s) {
        survey->heaviest_s = cpu_s;
        time->function = function;
    }
    if (call->region)
        add_to_region(survey, call->region, cpu_s + blocked_s, group == GROUP_OMP);
    else if (time->index == 0 && !call->cut)
        add_serial(survey, function, cpu_s + (group == GROUP_IO ? blocked_s : 0));
    if (call->under_matrix_routine)
        survey->record->matrix_cpu_s += (float)cpu_s;
    if (survey->functions[call->function].matrix_routine)
        survey->record->reference_blas_cpu_s += (float)cpu_s;
}

static struct thread_time survey_thread(struct survey *survey, const ProfileThread *thread,
                                        uint32_t index)
{
    double core_wait_s = thread->core_wait_known ? seconds_of(thread->core_wait_us) : NAN;
    double cpu_s = seconds_of(thread->cpu_us);
    struct thread_time time = {.index = index, .core_wait_s = (float)core_wait_s};
    uint32_t stack = 0;

    survey->heaviest_s = 0;
    survey->in_team = false;
    for (size_t i = 0; i < thread->n_call_step; i++)
        add_stack(survey, &time, stack += thread->call_step[i], seconds_of(thread->call_cpu_us[i]),
                  seconds_of(thread->call_blocked_us[i]));
    for (uint32_t i = 0; i < survey->region_count; i++) {
        survey->regions[i].mean_s += (float)survey->in_region_s[i];
        survey->regions[i].max_s = fmaxf(survey->regions[i].max_s, (float)survey->in_region_s[i]);
        survey->in_region_s[i] = 0;
    }
    survey->team_size += survey->in_team;
    survey->record->runnable_s += (float)(cpu_s + fmax(0, core_wait_s));
    survey->record->row.spin_s += time.spin_s;
    time.work_s = (float)fmax(0, cpu_s - time.spin_s);
    time.blocked_s =
        (float)(isnan(core_wait_s) ? NAN
                                   : fmax(0, seconds_of(thread->wall_us) - cpu_s - core_wait_s));
    return time;
}

/* Without OpenMP, threads count as sharing work only if they are busiest in the same function. */
static void compare_workers(struct team *team)
{
    const struct thread_time *busiest = &team->threads[0];
    double sum_s = 0;
    uint32_t peers = 0;

    for (uint32_t i = 1; i < team->thread_count; i++) {
        if (team->threads[i].work_s > busiest->work_s)
            busiest = &team->threads[i];
    }
    for (uint32_t i = 0; i < team->thread_count; i++) {
        if (team->threads[i].function == busiest->function) {
            sum_s += team->threads[i].work_s;
            peers++;
        }
    }
    if (peers < 2 || busiest->function == FUNCTION_UNPLACED_CPU)
        return;
    team->size = peers;
    team->workers =
        (struct region_time){busiest->function, (float)(sum_s / peers), busiest->work_s};
}

static int keep_team(struct arena *arena, const struct survey *survey,
                     const struct thread_time *threads, uint32_t count)
{
    struct team *team = survey->record->team = arena_array(arena, 1, sizeof *team);

    if (!team || !(team->threads = arena_array(arena, count, sizeof *threads))
        || !(team->regions = arena_array(arena, survey->region_count, sizeof *team->regions)))
        return -1;
    memcpy(team->threads, threads, count * sizeof *threads);
    team->thread_count = count;
    team->size = survey->team_size;
    team->region_count = survey->region_count;
    for (uint32_t i = 0; i < survey->region_count; i++) {
        team->regions[i] = survey->regions[i];
        team->regions[i].mean_s /= (float)survey->team_size;
    }
    if (survey->region_count == 0) {
        compare_workers(team);
    } else {
        team->serial_s = (float)survey->serial_s;
        team->serial_function = survey->serial_function;
    }
    return 0;
}

int threads_of_process(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct survey survey = {.calls = digestion->calls,
                            .functions = catalog_functions(analysis->catalog),
                            .record = digestion->record};
    struct thread_time *threads = calloc(process->n_threads + 1, sizeof *threads);
    double least_s = WORKER_MIN_SHARE * (survey.record->row.elapsed_s - survey.record->stopped_s);
    uint32_t count = 0;
    int result = 0;

    if (!threads)
        return -1;
    for (uint32_t i = 0; i < process->n_threads; i++) {
        threads[count] = survey_thread(&survey, process->threads[i], i);
        /* Libraries start helper threads at any time: only working ones get a number. */
        threads[count].index = count;
        count += i == 0 || survey.in_team || threads[count].work_s >= least_s;
    }
    if (count > 1)
        result = keep_team(&analysis->arena, &survey, threads, count);
    free(threads);
    return result;
}

static void merge_thread(const struct cohort *cohort, const struct known_function *functions,
                         struct run *run, uint32_t index)
{
    struct thread_row *row = &run->thread_rows[index];
    struct tally work = {0};

    for (size_t i = 0; i < cohort->count; i++) {
        const struct team *team = cohort->members[i]->team;
        const struct thread_time *time =
            team && index < team->thread_count ? &team->threads[index] : NULL;

        if (!time)
            continue;
        if (work.count == 0 || time->work_s > work.spread.max)
            row->function = time->function ? functions[time->function].name : "";
        tally_add(&work, time->work_s, run->rank_rows[i].rank);
        row->spin_s += time->spin_s;
        row->blocked_s += time->blocked_s;
        row->core_wait_s += time->core_wait_s;
    }
    row->ranks = (uint32_t)work.count;
    row->work_s = tally_spread(&work, work.count);
    row->spin_s /= row->ranks;
    row->blocked_s /= row->ranks;
    row->core_wait_s /= row->ranks;
}

static void add_region(struct run *run, struct region_row *row, const struct region_time *time,
                       const struct known_function *functions)
{
    row->name = functions[time->function].name;
    row->mean_s += (double)time->mean_s / run->ranks_reported;
    row->max_s += (double)time->max_s / run->ranks_reported;
}

static void merge_team(struct run *run, const struct team *team,
                       const struct known_function *functions)
{
    for (uint32_t i = 0; i < team->region_count; i++) {
        const char *name = functions[team->regions[i].function].name;
        size_t place = 0;

        while (place < run->region_count && run->regions[place].name != name)
            place++;
        if (place == REGIONS_MAX)
            continue;
        run->region_count += place == run->region_count;
        add_region(run, &run->regions[place], &team->regions[i], functions);
    }
    if (team->workers.max_s > 0)
        add_region(run, &run->workers, &team->workers, functions);
    if (team->size > run->team_size)
        run->team_size = team->size;
    if (team->serial_s > 0 && !run->serial_function)
        run->serial_function = functions[team->serial_function].name;
    run->serial_s += (double)team->serial_s / run->ranks_reported;
}

static int order_regions(const void *left, const void *right)
{
    const struct region_row *a = left;
    const struct region_row *b = right;

    return ORDER(b->max_s, a->max_s) ?: strcmp(a->name, b->name);
}

static void judge_region(struct region_row *row, const struct run *run)
{
    struct sampling sampling = sampling_of(run->team_size, 1 / run->quality.rate_hz);

    row->imbalance =
        imbalance_of(&(struct spread){.mean = row->mean_s, .max = row->max_s}, &sampling);
}

int threads_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);

    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        if (process->team && process->team->thread_count > run->thread_row_count)
            run->thread_row_count = process->team->thread_count;
        run->spin_core_s += process->row.spin_s;
        run->runnable_core_s += process->runnable_s;
        run->matrix_cpu_s += process->matrix_cpu_s;
        run->reference_blas_cpu_s += process->reference_blas_cpu_s;
    }
    if (run->thread_row_count == 0)
        return 0;
    run->thread_rows =
        arena_array(&analysis->arena, run->thread_row_count, sizeof *run->thread_rows);
    run->regions = arena_array(&analysis->arena, REGIONS_MAX, sizeof *run->regions);
    if (!run->thread_rows || !run->regions)
        return -1;
    for (uint32_t index = 0; index < run->thread_row_count; index++)
        merge_thread(cohort, functions, run, index);
    for (size_t i = 0; i < cohort->count; i++) {
        if (cohort->members[i]->team)
            merge_team(run, cohort->members[i]->team, functions);
    }
    qsort(run->regions, run->region_count, sizeof *run->regions, order_regions);
    for (size_t i = 0; i < run->region_count; i++)
        judge_region(&run->regions[i], run);
    judge_region(&run->workers, run);
    return 0;
}
