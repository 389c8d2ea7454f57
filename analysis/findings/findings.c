/* Each run's findings, in order of what they would save. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"
#include "analysis/findings/checks.h"
#include "analysis/findings/verdict.h"
#include "analysis/sections/stacks/stacks.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"
#include "common/base/text.h"

#define EARLY_CRASH_S 60

/* They run in this order, so a check may build on those before it. It also breaks ties. */
static check_function *const checks[FINDING_COUNT] = {
    [FINDING_MEMORY_NEAR_LIMIT] = check_memory,
    [FINDING_HEAP_GROWTH] = check_heap_growth,
    [FINDING_OVERSUBSCRIPTION] = check_oversubscription,
    [FINDING_SLOW_NODE] = check_slow_node,
    [FINDING_RANK_IMBALANCE] = check_rank_imbalance,
    [FINDING_COUPLED_IMBALANCE] = check_coupled_imbalance,
    [FINDING_STRAGGLERS] = check_stragglers,
    [FINDING_SLOW_IMPORTS] = check_slow_imports,
    [FINDING_WAITS_FOR_DATA] = check_waits_for_data,
    [FINDING_WAITS_FOR_WORKERS] = check_waits_for_workers,
    [FINDING_THREADS_TAKE_TURNS] = check_taking_turns,
    [FINDING_PYTHON_LOOP] = check_python_loop,
    [FINDING_THREAD_IMBALANCE] = check_thread_imbalance,
    [FINDING_SERIAL_PHASE] = check_serial_phase,
    [FINDING_SPINNING_THREADS] = check_spinning,
    [FINDING_SERIAL_STEP] = check_serial_step,
    [FINDING_GPU_CROWDED] = check_gpu_crowded,
    [FINDING_GPU_STARVED] = check_gpu_starved,
    [FINDING_GPU_IMBALANCE] = check_gpu_imbalance,
    [FINDING_GPU_UNUSED] = check_gpu_unused,
    [FINDING_GPU_OVERSIZED] = check_gpu_oversized,
    [FINDING_IDLE_CORES] = check_idle_cores,
    [FINDING_IDLE_NODES] = check_idle_nodes,
    [FINDING_UNUSED_MEMORY] = check_unused_memory,
    [FINDING_UNUSED_TIME] = check_unused_time,
    [FINDING_MOSTLY_WAITING] = check_waiting,
    [FINDING_REFERENCE_BLAS] = check_reference_blas,
    [FINDING_BLAS_KERNEL] = check_blas_kernel,
    [FINDING_UNOPTIMIZED] = check_unoptimized,
    [FINDING_OLDER_CPU] = check_older_cpu,
    [FINDING_SCALAR_LOOP] = check_scalar_loop,
    [FINDING_MPI_BOUND] = check_mpi,
    [FINDING_COMPRESSION] = check_compression,
    [FINDING_FORMATTED_IO] = check_formatted_io,
    [FINDING_IO_BOUND] = check_io,
    [FINDING_ALLOCATOR_BOUND] = check_allocator,
    [FINDING_GARBAGE_COLLECTION] = check_garbage_collection,
    [FINDING_TINY_WRITES] = check_tiny_writes,
    [FINDING_SMALL_MESSAGES] = check_small_messages,
};

/* These are the job's. They go with its largest run, and come after all runs' own. */
static bool is_about_job(enum finding_kind kind)
{
    return kind == FINDING_IDLE_CORES || kind == FINDING_IDLE_NODES || kind == FINDING_UNUSED_MEMORY
           || kind == FINDING_UNUSED_TIME || kind == FINDING_GPU_UNUSED
           || kind == FINDING_GPU_OVERSIZED;
}

static bool run_raised(const struct run *run, enum finding_kind kind)
{
    for (size_t i = 0; i < run->finding_count; i++) {
        if (run->findings[i].kind == kind)
            return true;
    }
    return false;
}

bool job_raised(const struct job *job, enum finding_kind kind)
{
    for (size_t i = 0; i < job->run_count; i++) {
        if (run_raised(&job->runs[i], kind))
            return true;
    }
    return false;
}

bool raised_meanwhile(const struct assessment *assessment, enum finding_kind kind)
{
    const struct run *run = assessment->run;

    for (const struct run *other = assessment->job->runs; other < run; other++) {
        if (run_raised(other, kind) && overlap_s(run, other) > run->elapsed_s / 2)
            return true;
    }
    return false;
}

const char *row_noun(const struct run *run)
{
    if (run_has_ranks(run))
        return "rank";
    return run->kind == RUN_TASKS ? "task" : "worker";
}

void finding_say(struct finding *finding, const char *format, ...)
{
    size_t length = strlen(finding->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(finding->text + length, sizeof finding->text - length, format, arguments);
    va_end(arguments);
}

void finding_save_mean(struct finding *finding, const struct run *run, const char *remedy,
                       double seconds)
{
    finding_save(finding, run, remedy, seconds * run_turns(run));
}

void finding_save(struct finding *finding, const struct run *run, const char *remedy,
                  double seconds)
{
    finding->saving_s = seconds;
    finding->saving_core_s = seconds * run->working_threads;
    finding_say(finding, " %s %s.", remedy, phrase_duration(seconds).text);
}

/* GPUs are dearer than cores. */
static int order_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;

    return ORDER(b->saving_gpu_s, a->saving_gpu_s) ?: ORDER(b->saving_core_s, a->saving_core_s) ?: ORDER(a->kind, b->kind);
}

/* The profile of an early crash is one of starting up and of waiting for the dead, and a
 * dispatcher's one of waiting for its tasks. */
static bool deserves_advice(const struct run *run)
{
    return run->verdict != VERDICT_TOO_SHORT && !run->dispatcher
           && !(stacks_of(run)->crash && run->elapsed_s < EARLY_CRASH_S);
}

static void run_check(struct assessment *assessment, const struct rules *rules,
                      enum finding_kind kind)
{
    struct finding *finding = &assessment->findings[kind];
    const char *advice = rules_advice(rules, kind);
    bool is_about_memory = kind == FINDING_MEMORY_NEAR_LIMIT || kind == FINDING_HEAP_GROWTH;

    if ((!deserves_advice(assessment->run) && !is_about_memory)
        || !checks[kind](assessment, finding))
        return;
    finding->kind = kind;
    finding->id = finding_name(kind);
    if (advice)
        finding_say(finding, " %s", advice);
    /* A name that was cut may end in half a character. */
    text_make_printable(finding->text, sizeof finding->text);
}

/* Runs the job's checks or the run's own, and gives the run all that the assessment has by then. */
static int assess(struct analysis *analysis, struct assessment *assessment, struct run *run,
                  bool about_job)
{
    size_t count = 0;

    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        if (is_about_job(kind) == about_job)
            run_check(assessment, analysis->rules, kind);
        count += is_raised(assessment, kind);
    }
    run->finding_count = 0;
    run->findings = arena_array(&analysis->arena, count, sizeof *run->findings);
    if (!run->findings)
        return -1;
    for (enum finding_kind kind = 0; kind < FINDING_COUNT; kind++) {
        if (is_raised(assessment, kind))
            run->findings[run->finding_count++] = assessment->findings[kind];
    }
    qsort(run->findings, count, sizeof *run->findings, order_findings);
    return 0;
}

static int judge_runs(struct analysis *analysis, const struct demand *demand)
{
    struct job *job = &analysis->job;
    struct assessment largest = {.job = job, .demand = demand, .run = job->runs};

    for (struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        struct assessment other = {.job = job, .demand = demand, .run = run};

        run->verdict = verdict_of(run);
        if (assess(analysis, run == job->runs ? &largest : &other, run, false) < 0)
            return -1;
    }
    return job->run_count > 0 ? assess(analysis, &largest, job->runs, true) : 0;
}

int findings_raise(struct analysis *analysis)
{
    struct demand demand;
    int result = demand_measure(analysis, &demand);

    if (result == 0)
        result = judge_runs(analysis, &demand);
    if (result == 0)
        health_judge(&analysis->job, demand.lacks_steps);
    demand_release(&demand);
    return result;
}
