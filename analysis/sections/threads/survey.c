#include "analysis/sections/threads/survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "common/format/metrics.h"

#define WORKER_MIN_SHARE 0.02 /* of its process's life */
#define PEER_MIN_LIVES_RATIO 0.9

struct survey {
    const struct charged_call *calls;
    const struct known_function *functions;
    struct process_threads *data;

    struct region_time regions[OPENMP_REGIONS_MAX]; /* mean_s holds the sum until the end */
    uint32_t region_count;
    uint32_t team_size; /* threads that were seen in OpenMP's runtime or regions */
    double serial_s;
    double heaviest_serial_s;
    uint32_t serial_function;

    /* Of the thread at hand. */
    double in_region_s[OPENMP_REGIONS_MAX];
    double heaviest_s;
    bool in_team;
};

static void add_to_region(struct survey *survey, uint32_t function, double seconds, bool waiting)
{
    uint32_t i = 0;

    while (i < survey->region_count && survey->regions[i].function != function)
        i++;
    if (i == OPENMP_REGIONS_MAX)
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

    if (survey->functions[function].locks)
        time->lock_wait_s += (float)blocked_s;
    survey->in_team |= group == GROUP_OMP || call->openmp_region;
    if (group == GROUP_OMP) {
        time->spin_s += (float)cpu_s;
    } else if (cpu_s > survey->heaviest_s) {
        survey->heaviest_s = cpu_s;
        time->function = function;
    }
    if (call->openmp_region)
        add_to_region(survey, call->openmp_region, cpu_s + blocked_s, group == GROUP_OMP);
    else if (time->index == 0 && !call->cut && !call->importing)
        add_serial(survey, function, cpu_s + (group == GROUP_IO ? blocked_s : 0));
    if (call->under_matrix_routine)
        survey->data->matrix_cpu_s += (float)cpu_s;
    if (survey->functions[call->function].matrix_routine)
        survey->data->reference_blas_cpu_s += (float)cpu_s;
}

static struct thread_time survey_thread(struct survey *survey, const ProfileThread *thread,
                                        uint32_t index)
{
    double core_wait_s = thread->core_wait_known ? seconds_of(thread->core_wait_us) : NAN;
    double cpu_s = seconds_of(thread->cpu_us);
    struct thread_time time = {
        .index = index, .lives = thread->threads, .core_wait_s = (float)core_wait_s};

    survey->heaviest_s = 0;
    survey->in_team = false;
    for_each_sample(sample, thread)
        add_stack(survey, &time, sample.call, seconds_of(sample.values[METRIC_CPU]),
                  seconds_of(sample.values[METRIC_BLOCKED]));
    for (uint32_t i = 0; i < survey->region_count; i++) {
        survey->regions[i].mean_s += (float)survey->in_region_s[i];
        survey->regions[i].max_s = fmaxf(survey->regions[i].max_s, (float)survey->in_region_s[i]);
        survey->in_region_s[i] = 0;
    }
    survey->team_size += survey->in_team;
    survey->data->runnable_s += (float)(cpu_s + fmax(0, core_wait_s));
    survey->data->spin_s += time.spin_s;
    time.work_s = (float)fmax(0, cpu_s - time.spin_s);
    time.blocked_s =
        (float)(isnan(core_wait_s) ? NAN
                                   : fmax(0, seconds_of(thread->wall_us) - cpu_s - core_wait_s));
    return time;
}

/* A new thread takes the first row that is free, so that row has the work of more threads. */
static bool has_like_lives(const struct thread_time *thread, const struct thread_time *busiest)
{
    return thread->lives >= PEER_MIN_LIVES_RATIO * busiest->lives;
}

/* Without OpenMP, threads count as sharing work only if they are busiest in the same function. */
static void compare_workers(struct team *team, const struct known_function *functions)
{
    const struct thread_time *busiest = &team->threads[0];
    double sum_s = 0;
    uint32_t peers = 0;

    for (uint32_t i = 1; i < team->thread_count; i++) {
        if (team->threads[i].work_s > busiest->work_s)
            busiest = &team->threads[i];
    }
    for (uint32_t i = 0; i < team->thread_count; i++) {
        if (team->threads[i].function == busiest->function
            && has_like_lives(&team->threads[i], busiest)) {
            sum_s += team->threads[i].work_s;
            peers++;
        }
    }
    /* Under one placeholder, such as a compiler's code in no file, they may do different things. */
    if (peers < 2 || !*functions[busiest->function].library
        || functions[busiest->function].service != SERVICE_NONE
        || catalog_is_unnamed_generated(functions[busiest->function].name)
        || is_interpreter(functions[busiest->function].group, functions[busiest->function].origin))
        return;
    team->size = peers;
    team->workers =
        (struct region_time){busiest->function, (float)(sum_s / peers), busiest->work_s};
}

static int keep_team(struct arena *arena, const struct survey *survey,
                     const struct thread_time *threads, uint32_t count)
{
    struct team *team = survey->data->team = arena_array(arena, 1, sizeof *team);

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
        compare_workers(team, survey->functions);
    } else {
        team->serial_s = (float)survey->serial_s;
        team->serial_function = survey->serial_function;
    }
    return 0;
}

int survey_threads(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileProcess *process = digestion->process;
    struct survey survey = {.calls = digestion->calls,
                            .functions = catalog_functions(analysis->catalog),
                            .data = process_threads_of(digestion->record)};
    struct thread_time *threads = calloc(process->n_threads + 1, sizeof *threads);
    double least_s =
        WORKER_MIN_SHARE * (digestion->record->lives_s - seconds_of(process->stopped_us));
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
