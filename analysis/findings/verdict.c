#include "analysis/findings/verdict.h"

#include <math.h>
#include <string.h>

#include "analysis/core/catalog.h"
#include "analysis/core/ending.h"
#include "analysis/core/stats.h"
#include "analysis/sections/coverage/coverage.h"
#include "analysis/sections/gpus/gpus.h"
#include "analysis/sections/outside/outside.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/tasks/tasks.h"
#include "analysis/sections/threads/threads.h"

#define JUDGED_MIN_S 1
#define JUDGED_MIN_SAMPLES 20
#define VERDICT_MAX_UNPLACED_SHARE 0.5
#define HEALTHY_MAX_SHARE (1.0 / 3) /* in MPI and I/O together */
#define UNKNOWN_MAX_SHARE 0.25      /* of a run's time: with no name, or with no place */
#define UNSAMPLED_MAX_SHARE 0.1     /* of a run's or a job's CPU time */
#define BETWEEN_MIN_S 3
#define UNSAMPLED_MIN_S 0.5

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

    return fmin(elapsed_s, unhindered_s) < JUDGED_MIN_S;
}

static enum activity largest_activity(const struct run *run)
{
    static const enum activity by_precedence[ACTIVITY_COUNT] = {ACTIVITY_MPI, ACTIVITY_IO,
                                                                ACTIVITY_COMPUTE, ACTIVITY_BLOCKED};
    enum activity largest = by_precedence[0];

    for (size_t i = 1; i < ACTIVITY_COUNT; i++) {
        if (run->activity_s[by_precedence[i]] > run->activity_s[largest])
            largest = by_precedence[i];
    }
    return largest;
}

static bool is_much_unsampled(double unsampled_s, double cpu_s)
{
    return unsampled_s >= UNSAMPLED_MIN_S && unsampled_s > UNSAMPLED_MAX_SHARE * cpu_s;
}

/* By the kernel's count, beyond what any thread's samples cover. */
static double unsampled_cpu_s(const struct run *run)
{
    double cpu_s = run_sampled_cpu_s(run);

    for (const struct function_row *row = run->functions;
         row < run->functions + run->function_count; row++) {
        cpu_s -= row->all_threads_cpu_s;
        if (strcmp(row->name, NAME_UNPLACED_CPU) == 0)
            cpu_s += row->other_threads_cpu_s;
    }
    return cpu_s;
}

enum verdict verdict_of(const struct run *run)
{
    enum activity largest = largest_activity(run);
    double uncounted_s = others_runnable_s(run) - run->delegated_s;

    if (is_too_short(run))
        return VERDICT_TOO_SHORT;
    if (gpus_bound_run(run))
        return VERDICT_GPU;
    /* Time at no known place may be MPI's or I/O's. */
    if (coverage_of(run)->unplaced_s > VERDICT_MAX_UNPLACED_SHARE * run->time_s)
        return VERDICT_UNKNOWN;
    if (run->quality.samples + run->quality.blocked_samples < JUDGED_MIN_SAMPLES)
        return VERDICT_TOO_SHORT;
    if (largest == ACTIVITY_MPI || largest == ACTIVITY_IO)
        return largest == ACTIVITY_MPI ? VERDICT_MPI : VERDICT_IO;
    if (gpus_wait_for_host(run))
        return VERDICT_HOST;
    /* Waiting for a GPU looks like being blocked, or like computing if the runtime spins. */
    if ((*run->gpu_library || gpus_of(run)->used > 0) && !gpus_did_nothing(run))
        return VERDICT_UNKNOWN;
    if (largest == ACTIVITY_COMPUTE)
        return VERDICT_COMPUTE;
    /* Other threads may have worked during the wait, or all at once before it. */
    if (2 * uncounted_s > run->activity_s[ACTIVITY_BLOCKED] - run->activity_s[ACTIVITY_COMPUTE])
        return VERDICT_UNKNOWN;
    return is_much_unsampled(unsampled_cpu_s(run), run->elapsed_s) ? VERDICT_UNKNOWN : VERDICT_IDLE;
}

static unsigned unjudged_in_run(const struct run *run)
{
    const struct coverage *coverage = coverage_of(run);
    unsigned unjudged = 0;

    if (coverage->unnamed_s > UNKNOWN_MAX_SHARE * run->time_s)
        unjudged |= 1U << UNJUDGED_UNNAMED;
    if (coverage->unplaced_s > UNKNOWN_MAX_SHARE * run->time_s)
        unjudged |= 1U << UNJUDGED_UNPLACED;
    if (is_much_unsampled(unsampled_cpu_s(run), run->cpu_s))
        unjudged |= 1U << UNJUDGED_THREADS;
    if (run->ranks_reported < run->ranks)
        unjudged |= 1U << UNJUDGED_RANKS;
    if (run->ending.kind == ENDING__UNKNOWN && outside_of(run)->processes > 0)
        unjudged |= 1U << UNJUDGED_ENDING;
    return unjudged;
}

/* In shells and small commands, or in sleeps between the runs. */
static bool is_mostly_script(const struct job *job)
{
    double elapsed_s = seconds_of(job->end_us - job->start_us);
    double between_s = elapsed_s;

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        if (run->kind == RUN_TASKS)
            between_s -= tasks_of(run)->mean_s * tasks_of(run)->count / tasks_of(run)->at_once;
        else if (!run->dispatcher)
            between_s -= run->elapsed_s;
    }
    return (job->other_cpu_s >= UNSAMPLED_MIN_S
            && job->other_cpu_s > UNKNOWN_MAX_SHARE * job->cpu_s)
           || (between_s >= BETWEEN_MIN_S && between_s > elapsed_s / 2);
}

static unsigned unjudged_in_job(const struct job *job, bool lacks_steps)
{
    double unsampled_s = 0;
    unsigned unjudged = 0;

    for (size_t i = 0; i < job->unsampled_count; i++)
        unsampled_s += fmax(0, job->unsampled[i].cpu_s);
    if (is_mostly_script(job))
        unjudged |= 1U << UNJUDGED_SCRIPT;
    if (lacks_steps || is_much_unsampled(unsampled_s, job->cpu_s))
        unjudged |= 1U << UNJUDGED_PROGRAMS;
    if (job->profiles_unreadable > 0 || job->profiles_failed > 0)
        unjudged |= 1U << UNJUDGED_NODES;
    return unjudged;
}

static bool looks_well(const struct run *run)
{
    return run->verdict == VERDICT_COMPUTE && !run->unjudged
           && run->activity_s[ACTIVITY_MPI] + run->activity_s[ACTIVITY_IO]
                  <= HEALTHY_MAX_SHARE * run->time_s;
}

/* Its user reads "healthy" as a word on the job, so a fault anywhere in it forbids that word. */
void health_judge(struct job *job, bool lacks_steps)
{
    unsigned unjudged = unjudged_in_job(job, lacks_steps);
    bool faultless =
        !job->worst && !job->worst_step && !job->failed_program && !ending_is_failure(job->ending);
    double healthy_cpu_s = 0;

    for (size_t i = 0; i < job->run_count; i++)
        faultless &= job->runs[i].finding_count == 0;
    for (struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        if (run->verdict != VERDICT_TOO_SHORT && !run->dispatcher)
            run->unjudged = unjudged | unjudged_in_run(run);
        run->healthy = faultless && looks_well(run);
        healthy_cpu_s += run->healthy || run->dispatcher ? run->cpu_s : 0;
    }
    job->healthy = job->run_count > 0 && job->runs[0].healthy && job->complete
                   && !is_much_unsampled(job->cpu_s - healthy_cpu_s, job->cpu_s);
}
