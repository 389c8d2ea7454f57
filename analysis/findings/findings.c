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
    [FINDING_OVERSUBSCRIPTION] = check_oversubscription,
    [FINDING_RANK_IMBALANCE] = check_rank_imbalance,
    [FINDING_COUPLED_IMBALANCE] = check_coupled_imbalance,
    [FINDING_STRAGGLERS] = check_stragglers,
    [FINDING_WAITS_FOR_WORKERS] = check_waits_for_workers,
    [FINDING_THREADS_TAKE_TURNS] = check_taking_turns,
    [FINDING_THREAD_IMBALANCE] = check_thread_imbalance,
    [FINDING_SERIAL_PHASE] = check_serial_phase,
    [FINDING_SPINNING_THREADS] = check_spinning,
    [FINDING_IDLE_CORES] = check_idle_cores,
    [FINDING_IDLE_NODES] = check_idle_nodes,
    [FINDING_MOSTLY_WAITING] = check_waiting,
    [FINDING_REFERENCE_BLAS] = check_reference_blas,
    [FINDING_MPI_BOUND] = check_mpi,
    [FINDING_COMPRESSION] = check_compression,
    [FINDING_FORMATTED_IO] = check_formatted_io,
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

static int order_findings(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;

    return ORDER(b->saving_core_s, a->saving_core_s) ?: ORDER(a->kind, b->kind);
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
    return 0;
}

int findings_raise(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->job.run_count; i++) {
        if (judge_run(analysis, &analysis->job.runs[i]) < 0)
            return -1;
    }
    health_judge(&analysis->job);
    return 0;
}
