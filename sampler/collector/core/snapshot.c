#include "sampler/collector/core/snapshot.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/order.h"
#include "common/format/profile.h"
#include "sampler/collector/core/cpu_name.h"
#include "sampler/collector/core/ending.h"
#include "sampler/collector/core/probes.h"
#include "sampler/collector/sources/source.h"

#define LONGEST_TICK_US 10000
#define OVERDUE_US 4000
#define UNSEEN_PART 10
#define UNSEEN_STEPS 4

/* The messages point into the state and into a few arrays, each as long as a table. */
struct snapshot {
    const struct state *state;
    NodeProfile profile;
    ProfileProcess *processes;
    ProfileThread *threads;
    struct arena arena;
    struct utsname system;
    char cpu_model[128];
};

static void *allocate(struct snapshot *snapshot, enum state_table table, size_t size)
{
    return arena_array(&snapshot->arena, state_count(snapshot->state, table) + 1UL, size);
}

static char *text(const struct snapshot *snapshot, uint32_t number)
{
    return (char *)state_text(snapshot->state, number);
}

/* Whatever a program scribbled into its segment, readers must accept the profile. */
static uint64_t duration_us(uint64_t ns)
{
    return lesser(ns / NS_PER_US, LIMIT_DURATION_US / 2);
}

static bool add_modules(struct snapshot *snapshot)
{
    NodeProfile *profile = &snapshot->profile;
    ProfileModule *messages = allocate(snapshot, TABLE_MODULES, sizeof *messages);

    if (!messages || !(profile->modules = allocate(snapshot, TABLE_MODULES, sizeof(void *))))
        return false;
    profile->n_modules = state_count(snapshot->state, TABLE_MODULES);
    for (size_t i = 0; i < profile->n_modules; i++) {
        struct stored_module *row = &snapshot->state->modules[i + 1];

        profile_module__init(&messages[i]);
        messages[i].path = text(snapshot, row->path);
        messages[i].build_id = (ProtobufCBinaryData){row->build_id_size, row->build_id};
        messages[i].content_id = row->content_id;
        profile->modules[i] = &messages[i];
    }
    return true;
}

bool snapshot_describe_function(const struct state *state, const struct stored_function *row,
                                ProfileFunction *function, struct arena *arena)
{
    profile_function__init(function);
    function->name = (char *)state_text(state, row->name);
    function->module = row->module;
    function->offset = row->module ? row->offset : 0;
    function->kind = row->kind;
    function->openmp_region = row->openmp_region;
    function->restored = row->restored;
    return !row->source.language || (function->source = source_message(state, row, arena));
}

static bool add_functions(struct snapshot *snapshot)
{
    NodeProfile *profile = &snapshot->profile;
    ProfileFunction *messages = allocate(snapshot, TABLE_FUNCTIONS, sizeof *messages);

    if (!messages || !(profile->functions = allocate(snapshot, TABLE_FUNCTIONS, sizeof(void *))))
        return false;
    profile->n_functions = state_count(snapshot->state, TABLE_FUNCTIONS);
    for (size_t i = 0; i < profile->n_functions; i++) {
        if (!snapshot_describe_function(snapshot->state, &snapshot->state->functions[i + 1],
                                        &messages[i], &snapshot->arena))
            return false;
        profile->functions[i] = &messages[i];
    }
    return true;
}

static bool add_calls(struct snapshot *snapshot)
{
    NodeProfile *profile = &snapshot->profile;

    if (!(profile->call_parent = allocate(snapshot, TABLE_CALLS, sizeof(uint32_t)))
        || !(profile->call_function = allocate(snapshot, TABLE_CALLS, sizeof(uint32_t))))
        return false;
    profile->n_call_parent = profile->n_call_function = state_count(snapshot->state, TABLE_CALLS);
    for (size_t i = 0; i < profile->n_call_parent; i++) {
        profile->call_parent[i] = snapshot->state->calls[i + 1].parent;
        profile->call_function[i] = snapshot->state->calls[i + 1].function - 1;
    }
    return true;
}

static void describe_process(const struct snapshot *snapshot, size_t number,
                             ProfileProcess *process)
{
    const struct stored_process *row = state_process(snapshot->state, number);

    profile_process__init(process);
    process->program = text(snapshot, row->program);
    process->command = text(snapshot, row->command);
    process->word_breaks = row->word_breaks;
    process->pid = row->pid;
    process->launcher = row->launcher;
    process->launch = text(snapshot, row->launch);
    process->rank = row->rank;
    process->launch_ranks = row->launch_ranks;
    process->task = row->task;
    process->forked_from = row->forked_from;
    process->parent = row->parent;
    process->leader = row->leader < number ? row->leader : 0;
    process->start_us = (row->start_ns + snapshot->state->totals->epoch_offset_ns) / NS_PER_US;
    process->end_us = process->start_us + duration_us(row->end_ns - row->start_ns);
    process->ending = ending_of(row);
    process->ending_code = row->ending_code;
    process->refusal = row->refusal;
    process->cpu_known = row->cpu_known;
    process->user_us = row->user_us;
    process->system_us = row->system_us;
    process->peak_rss_kib = row->peak_rss_kib;
    process->threads_not_sampled = row->threads_not_sampled;
    process->mpi_library = text(snapshot, row->mpi_library);
}

static bool describe_sum(struct snapshot *snapshot, const struct brief_figures *figures,
                         ProfileProcess *process)
{
    ProfileBriefTasks *tasks = arena_array(&snapshot->arena, 1, sizeof *tasks);

    if (!tasks)
        return false;
    profile_brief_tasks__init(tasks);
    tasks->count = lesser(figures->count, UINT32_MAX);
    tasks->failed = lesser(figures->failed, tasks->count);
    tasks->total_us = duration_us(figures->total_ns);
    tasks->longest_us = lesser(duration_us(figures->longest_ns), tasks->total_us);
    tasks->shortest_us = lesser(duration_us(figures->shortest_ns), tasks->longest_us);
    process->brief_tasks = tasks;
    process->cpu_known = true;
    process->user_us = lesser(figures->user_us, LIMIT_DURATION_US);
    process->system_us = lesser(figures->system_us, LIMIT_DURATION_US);
    return true;
}

static bool add_processes(struct snapshot *snapshot)
{
    NodeProfile *profile = &snapshot->profile;

    if (!(snapshot->processes = allocate(snapshot, TABLE_PROCESSES, sizeof(ProfileProcess)))
        || !(profile->processes = allocate(snapshot, TABLE_PROCESSES, sizeof(void *))))
        return false;
    profile->n_processes = state_count(snapshot->state, TABLE_PROCESSES);
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct brief_figures *brief = &state_process(snapshot->state, i + 1)->brief;

        describe_process(snapshot, i + 1, &snapshot->processes[i]);
        if (brief->count > 0 && !describe_sum(snapshot, brief, &snapshot->processes[i]))
            return false;
        profile->processes[i] = &snapshot->processes[i];
    }
    return true;
}

static void describe_thread(const struct stored_thread *row, ProfileThread *thread, bool wait_known)
{
    profile_thread__init(thread);
    thread->cpu_us = duration_us(row->cpu_ns);
    thread->wall_us = greater(duration_us(row->wall_ns), thread->cpu_us);
    thread->core_wait_us = lesser(row->core_wait_ns / NS_PER_US, thread->wall_us - thread->cpu_us);
    thread->core_wait_known = wait_known;
    thread->threads = row->threads;
    thread->samples = row->samples;
    thread->samples_dropped =
        lesser(row->dropped_by_process + row->dropped_by_collector, LIMIT_DURATION_US);
    thread->stacks_cut = row->cut;
    thread->blocked_samples = row->blocked_samples;
}

static bool kernel_counts_core_wait(void)
{
    int fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    struct schedule schedule;
    bool counts = procfs_schedule(fd, &schedule);

    close_if_open(fd);
    return counts;
}

static bool add_threads(struct snapshot *snapshot, uint64_t signal_cost_ns)
{
    const struct state *state = snapshot->state;
    uint32_t count = state_count(state, TABLE_THREADS);
    ProfileThread **list =
        arena_array(&snapshot->arena, count + snapshot->profile.n_processes + 1, sizeof(void *));
    bool wait_known = kernel_counts_core_wait();

    if (!list || !(snapshot->threads = allocate(snapshot, TABLE_THREADS, sizeof(ProfileThread))))
        return false;
    for (uint32_t number = 1; number <= count; number++)
        snapshot->processes[state->threads[number].process - 1].n_threads++;
    for (size_t i = 0; i < snapshot->profile.n_processes; i++) {
        ProfileProcess *process = &snapshot->processes[i];

        process->threads = list;
        list += process->n_threads + 1; /* for add_unseen_threads() */
        if (process->n_threads == 0)
            process->not_sampled = state_process(state, i + 1)->obstacle;
    }
    for (uint32_t number = 1; number <= count; number++) {
        const struct stored_thread *row = &state->threads[number];
        ProfileThread *thread = &snapshot->threads[number];

        describe_thread(row, thread, wait_known);
        snapshot->processes[row->process - 1].threads[row->slot] = thread;
        snapshot->profile.sampler_cpu_us += duration_us(
            row->handler_ns + (thread->samples + thread->samples_dropped) * signal_cost_ns);
    }
    return true;
}

static int compare_times(const void *left_number, const void *right_number, void *rows)
{
    const struct stored_time *left = (struct stored_time *)rows + *(const uint32_t *)left_number;
    const struct stored_time *right = (struct stored_time *)rows + *(const uint32_t *)right_number;

    return ORDER(left->thread, right->thread) ?: ORDER(left->call, right->call);
}

/* The state counts time in nanoseconds, and all else in the metric's own unit. */
static uint64_t *list_metric(struct snapshot *snapshot, const uint32_t *order, enum metric metric)
{
    bool is_time = strcmp(metric_types[metric].unit, "microseconds") == 0;
    uint64_t *values = allocate(snapshot, TABLE_TIMES, sizeof *values);
    uint32_t count = state_count(snapshot->state, TABLE_TIMES);

    for (uint32_t i = 0; values && i < count; i++) {
        uint64_t value = snapshot->state->times[order[i]].values[metric];

        values[i] = is_time ? duration_us(value) : value;
    }
    return values;
}

/* Each thread's list of a metric is a stretch of one list for the node. */
static bool add_metric(struct snapshot *snapshot, const uint32_t *order, enum metric metric)
{
    uint64_t *values = list_metric(snapshot, order, metric);

    if (!values)
        return false;
    for (uint32_t number = 1; number <= state_count(snapshot->state, TABLE_THREADS); number++) {
        ProfileThread *thread = &snapshot->threads[number];

        *metric_values(thread, metric) = values;
        *metric_length(thread, metric) = thread->n_call_step;
        values += thread->n_call_step;
    }
    return true;
}

static bool add_call_steps(struct snapshot *snapshot, const uint32_t *order)
{
    uint32_t *steps = allocate(snapshot, TABLE_TIMES, sizeof *steps);
    uint32_t count = state_count(snapshot->state, TABLE_TIMES);
    uint32_t previous_call = 0;

    for (uint32_t i = 0; steps && i < count; i++) {
        const struct stored_time *row = &snapshot->state->times[order[i]];
        ProfileThread *thread = &snapshot->threads[row->thread];

        if (thread->n_call_step++ == 0) {
            thread->call_step = &steps[i];
            previous_call = 0;
        }
        steps[i] = row->call - previous_call;
        previous_call = row->call;
    }
    return steps != NULL;
}

static bool add_times(struct snapshot *snapshot)
{
    uint32_t count = state_count(snapshot->state, TABLE_TIMES);
    uint32_t *order = allocate(snapshot, TABLE_TIMES, sizeof *order);
    bool whole;

    if (!order)
        return false;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_times, snapshot->state->times);
    whole = add_call_steps(snapshot, order);
    for (enum metric metric = 0; whole && metric < METRIC_COUNT; metric++)
        whole = add_metric(snapshot, order, metric);
    return whole;
}

/* What is charged to calls never exceeds what was measured in all. If it falls short by no more
 * than `error`, it is made up. */
static void fit(ProfileThread *thread, enum metric metric, uint64_t whole, double error)
{
    uint64_t *parts = *metric_values(thread, metric);
    size_t count = *metric_length(thread, metric);
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (double)parts[i];
    for (size_t i = 0; sum > 0 && sum + error >= (double)whole && i < count; i++)
        parts[i] = (uint64_t)((double)parts[i] * ((double)whole / sum));
}

/* By how much the weights of a row's samples may miss its CPU time by chance: a thread's start and
 * end each fall anywhere between two samples. And on a shared core, a thread may end before any
 * tick has found its timer expired. */
static double sampling_error_us(const ProfileThread *thread, unsigned rate_hz)
{
    double step_us = fmax(1e6 / rate_hz, LONGEST_TICK_US);
    double overdue_us = fmin((double)thread->threads * OVERDUE_US, (double)thread->cpu_us / 2);

    if (thread->samples_dropped > 0)
        return 0;
    return 2 * step_us * sqrt(thread->threads) + overdue_us;
}

/* Threads that came and went between two looks, with no sampler, show only in the process's total.
 * So does the last sample's worth of each thread that was there at the end. */
static void add_unseen_threads(struct snapshot *snapshot, ProfileProcess *process, uint64_t cpu_us)
{
    uint64_t step_us = greater(1000000 / snapshot->profile.lowest_rate_hz, LONGEST_TICK_US);
    uint64_t total_us = process->user_us + process->system_us;
    ProfileThread *thread;

    if (process->n_threads == 0 || process->n_threads == LIMIT_THREADS || process->brief_tasks
        || cpu_us < total_us / UNSEEN_PART + (process->n_threads + UNSEEN_STEPS) * step_us)
        return;
    thread = arena_array(&snapshot->arena, 1, sizeof *thread);
    if (!thread)
        return;
    profile_thread__init(thread);
    thread->wall_us = thread->cpu_us = lesser(cpu_us, LIMIT_DURATION_US / 2);
    thread->core_wait_known = process->threads[0]->core_wait_known;
    thread->threads = 1;
    process->threads[process->n_threads++] = thread;
}

/* A killed process's split into user and system time is up to a second old; its threads' sum is
 * not. */
static void reconcile(struct snapshot *snapshot, ProfileProcess *process)
{
    unsigned rate_hz = snapshot->profile.rate_hz;
    uint64_t split_us = process->user_us + process->system_us;
    uint64_t threads_us = 0;

    for (size_t i = 0; i < process->n_threads; i++) {
        ProfileThread *thread = process->threads[i];

        fit(thread, METRIC_CPU, thread->cpu_us, sampling_error_us(thread, rate_hz));
        fit(thread, METRIC_BLOCKED, thread->wall_us - thread->cpu_us - thread->core_wait_us, 0);
        threads_us += thread->cpu_us;
    }
    if (threads_us <= split_us) {
        add_unseen_threads(snapshot, process, split_us - threads_us);
        return;
    }
    process->cpu_known = split_us > 0;
    if (process->cpu_known) {
        process->system_us =
            (uint64_t)((double)threads_us * ((double)process->system_us / (double)split_us));
        process->user_us = excess(threads_us, process->system_us);
    }
}

static void add_totals(struct snapshot *snapshot, const struct collector *collector)
{
    const struct totals *totals = snapshot->state->totals;
    NodeProfile *profile = &snapshot->profile;
    char cpu_info[1024];

    profile->format_version = FORMAT_VERSION;
    profile->tells_kin = true;
    profile->brief_processes = totals->counted.count;
    profile->brief_cpu_us = duration_us(totals->counted.cpu_ns);
    profile->processes_lost = totals->processes_lost + collector->files_not_ready;
    profile->rate_hz = collector->settings.rate_hz;
    profile->lowest_rate_hz = (uint32_t)greater(profile->rate_hz / totals->greatest_slowdown, 1);
    profile->sampler_cpu_us += duration_us(totals->interruptions_ns);
    profile->collector_cpu_us = duration_us(totals->collector_cpu_ns);
    profile->collector_restarts = totals->restarts;
    if (uname(&snapshot->system) == 0)
        profile->kernel = snapshot->system.release;
    procfs_read(AT_FDCWD, "/proc/cpuinfo", cpu_info, sizeof cpu_info);
    cpu_name_find(cpu_info, snapshot->cpu_model, sizeof snapshot->cpu_model);
    profile->cpu_model = snapshot->cpu_model;
}

int snapshot_write(const struct collector *collector, struct buffer *out, struct error *err)
{
    struct snapshot snapshot = {.state = collector->state, .profile = NODE_PROFILE__INIT};
    bool whole = false;
    int result;

    probes_before_snapshot(collector);
    if (add_modules(&snapshot) && add_functions(&snapshot) && add_calls(&snapshot)
        && add_processes(&snapshot) && add_threads(&snapshot, collector->signal_cost_ns)
        && add_times(&snapshot)) {
        add_totals(&snapshot, collector);
        for (size_t i = 0; i < snapshot.profile.n_processes; i++)
            reconcile(&snapshot, &snapshot.processes[i]);
        whole = probes_to_snapshot(collector, &snapshot.profile, &snapshot.arena);
    }
    result = whole ? profile_encode(&snapshot.profile, out, err)
                   : error_set(err, "out of memory for a profile");
    arena_release(&snapshot.arena);
    return result;
}
