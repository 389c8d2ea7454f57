/* The verdict on each run, and its findings in order of what they would save. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/stacks/stacks.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"
#include "common/base/text.h"

#define JUDGED_MIN_S 1
#define JUDGED_MIN_SAMPLES 20
#define EARLY_CRASH_S 60
#define HEALTHY_MAX_SHARE (1.0 / 3) /* in MPI and I/O together */

/* They run in this order, so a check may build on those before it. It also breaks ties. */
static check_function *const checks[FINDING_COUNT] = {
    [FINDING_MEMORY_NEAR_LIMIT] = check_memory,
    [FINDING_OVERSUBSCRIPTION] = check_oversubscription,
    [FINDING_RANK_IMBALANCE] = check_rank_imbalance,
    [FINDING_THREAD_IMBALANCE] = check_thread_imbalance,
    [FINDING_SERIAL_PHASE] = check_serial_phase,
    [FINDING_SPINNING_THREADS] = check_spinning,
    [FINDING_IDLE_CORES] = check_idle_cores,
    [FINDING_IDLE_NODES] = check_idle_nodes,
    [FINDING_MOSTLY_WAITING] = check_waiting,
    [FINDING_REFERENCE_BLAS] = check_reference_blas,
    [FINDING_MPI_BOUND] = check_mpi,
    [FINDING_IO_BOUND] = check_io,
    [FINDING_ALLOCATOR_BOUND] = check_allocator,
    [FINDING_TINY_WRITES] = check_tiny_writes,
    [FINDING_SMALL_MESSAGES] = check_small_messages,
};

void finding_say(struct finding *finding, const char *format, ...)
{
    size_t length = strlen(finding->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(finding->text + length, sizeof finding->text - length, format, arguments);
    va_end(arguments);
}

void finding_save(struct finding *finding, const struct run *run, const char *remedy,
                  double seconds)
{
    finding->saving_s = seconds;
    finding->saving_core_s = seconds * run->working_threads;
    finding_say(finding, " %s %s.", remedy, phrase_duration(seconds).text);
}

/* Of a mean rank's other threads: their time on a CPU or waiting for one. */
static double others_runnable_s(const struct run *run)
{
    const struct threads *threads = threads_of(run);
    double core_s = run->other_threads_cpu_s;

    for (size_t i = 1; i < threads->count; i++)
        core_s += fmax(0, threads->rows[i].core_wait_s) * threads->rows[i].ranks;
    return core_s / run->ranks_reported;
}

/* Waiting for a core on a busy node makes a run longer, and gives no more to judge by. */
static bool is_too_short(const struct run *run)
{
    double elapsed_s = run_sampled_elapsed_s(run);
    double unhindered_s = fmax(elapsed_s - fmax(0, run->core_wait_s), run_sampled_cpu_s(run));

    return fmin(elapsed_s, unhindered_s) < JUDGED_MIN_S
           || run->quality.samples + run->quality.blocked_samples < JUDGED_MIN_SAMPLES;
}

static enum verdict verdict_of(const struct run *run)
{
    /* A main thread may only wait while other threads compute. */
    double delegated_s = fmin(run->activity_s[ACTIVITY_BLOCKED], others_runnable_s(run));
    double compute_s = run->activity_s[ACTIVITY_COMPUTE] + delegated_s;
    double most_s = fmax(fmax(compute_s, run->activity_s[ACTIVITY_BLOCKED] - delegated_s),
                         fmax(run->activity_s[ACTIVITY_MPI], run->activity_s[ACTIVITY_IO]));

    if (is_too_short(run))
        return VERDICT_TOO_SHORT;
    if (most_s == run->activity_s[ACTIVITY_MPI] || most_s == run->activity_s[ACTIVITY_IO])
        return most_s == run->activity_s[ACTIVITY_MPI] ? VERDICT_MPI : VERDICT_IO;
    /* Waiting for a GPU looks like idling, or like computing if the runtime spins. */
    if (*run->gpu_library)
        return VERDICT_UNKNOWN;
    return most_s == compute_s ? VERDICT_COMPUTE : VERDICT_IDLE;
}

static int order_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;

    return ORDER(b->saving_core_s, a->saving_core_s) ?: ORDER(a->kind, b->kind);
}

/* The profile of an early crash is one of starting up and of waiting for the dead. */
static bool deserves_advice(const struct run *run)
{
    return run->verdict != VERDICT_TOO_SHORT
           && !(stacks_of(run)->crash && run->elapsed_s < EARLY_CRASH_S);
}

static void run_check(struct assessment *assessment, const struct rules *rules,
                      enum finding_kind kind)
{
    struct finding *finding = &assessment->findings[kind];
    const char *advice = rules_advice(rules, kind);

    if ((!deserves_advice(assessment->run) && kind != FINDING_MEMORY_NEAR_LIMIT)
        || !checks[kind](assessment, finding))
        return;
    finding->kind = kind;
    finding->id = finding_name(kind);
    if (advice)
        finding_say(finding, " %s", advice);
    /* A name that was cut may end in half a character. */
    text_make_printable(finding->text, sizeof finding->text);
}

static int judge_run(struct analysis *analysis, struct run *run)
{
    struct assessment assessment = {.job = &analysis->job, .run = run};
    size_t count = 0;

    run->verdict = verdict_of(run);
    for (int kind = 0; kind < FINDING_COUNT; kind++) {
        run_check(&assessment, analysis->rules, (enum finding_kind)kind);
        count += is_raised(&assessment, (enum finding_kind)kind);
    }
    run->findings = arena_array(&analysis->arena, count, sizeof *run->findings);
    if (!run->findings)
        return -1;
    for (int kind = 0; kind < FINDING_COUNT; kind++) {
        if (is_raised(&assessment, (enum finding_kind)kind))
            run->findings[run->finding_count++] = assessment.findings[kind];
    }
    qsort(run->findings, count, sizeof *run->findings, order_findings);
    run->healthy = count == 0 && run->verdict == VERDICT_COMPUTE && !ending_is_failure(run->ending)
                   && run->ranks_reported == run->ranks
                   && run->activity_s[ACTIVITY_MPI] + run->activity_s[ACTIVITY_IO]
                          <= HEALTHY_MAX_SHARE * run->time_s;
    return 0;
}

int findings_raise(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->job.run_count; i++) {
        if (judge_run(analysis, &analysis->job.runs[i]) < 0)
            return -1;
    }
    return 0;
}
