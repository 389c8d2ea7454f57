/* Findings about cores, nodes and time that a job asked for and did not use. */
#include <math.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/runtimes/runtimes.h"
#include "common/base/bounds.h"

#define IDLE_MIN_SHARE 0.25
#define STEP_MAX_WIDTH_SHARE 0.5 /* of the job's widest part */
#define STEP_MIN_IDLE_SHARE 0.1  /* of the core-time that this width takes */
#define STEP_EDGE_PART 20        /* of a run's time, at either end, in which a neighbour may run */

#define TRIAL_MAX_S 600
#define TIME_HEADROOM 3
#define TIME_ROUND_S 900
#define TIME_MIN_RATIO 2 /* of the limit to the one suggested */
#define TIME_MIN_EXCESS_S 3600

static double request_cpus(const struct demand *demand)
{
    return (double)demand->tasks * demand->cpus_per_task;
}

void finding_say_request(struct finding *finding, const struct assessment *assessment)
{
    const struct demand *demand = assessment->demand;
    double memory_mib = memory_per_cpu_to_keep_mib(assessment);

    /* Left to itself, Slurm may spread a script's tasks, or pack those that need more memory. */
    if (assessment->job->nodes_allocated > 1 || demand->tasks > 1)
        finding_say(finding, "--nodes=%u ", demand->nodes);
    finding_say(finding, "--ntasks=%u --cpus-per-task=%u", demand->tasks, demand->cpus_per_task);
    if (memory_mib > 0)
        finding_say(finding, " --mem-per-cpu=%.0fM", memory_mib);
    if (demand->srun_sets_cpus)
        finding_say(finding, " (and give no srun more CPUs a task)");
}

static bool is_request_lowered(const struct assessment *assessment)
{
    const struct demand *demand = assessment->demand;
    const struct job *job = assessment->job;

    if (demand->sight != SIGHT_WHOLE || demand->uses_gpu
        || job_raised(job, FINDING_WAITS_FOR_WORKERS) || job_raised(job, FINDING_THREADS_TAKE_TURNS)
        || job_raised(job, FINDING_MEMORY_NEAR_LIMIT))
        return false;
    if (demand->nodes < job->nodes_allocated)
        return demand->nodes == job->nodes_used && request_cpus(demand) <= demand->cpus;
    return request_cpus(demand) < demand->cpus;
}

static void say_why_no_request(const struct assessment *assessment, struct finding *finding)
{
    static const char *const reasons[] = {
        [SIGHT_STEPS] =
            "The rest of the job is not in this report: ask for less if it needs no more.",
        [SIGHT_SO_FAR] = "The job has not ended: ask for less if its later steps need no more.",
        [SIGHT_STOPPED] = "Part of the job failed: ask for less if a good run needs no more.",
    };
    const struct demand *demand = assessment->demand;

    if (demand->sight != SIGHT_WHOLE)
        finding_say(finding, " %s", reasons[demand->sight]);
    else if (request_cpus(demand) >= demand->cpus || demand->nodes > assessment->job->nodes_used)
        finding_say(
            finding, " Its steps start up to %s on %s: narrow them before you ask for less.",
            phrase_count(demand->tasks, "task").text, phrase_count(demand->nodes, "node").text);
    else
        finding_say(finding, " Follow the job's other advice first, which may use them.");
}

static void say_what_to_ask(const struct assessment *assessment, struct finding *finding)
{
    if (!is_request_lowered(assessment)) {
        say_why_no_request(assessment, finding);
        return;
    }
    finding_say(finding, " Ask for ");
    finding_say_request(finding, assessment);
    finding_say(finding, ".");
}

/* More threads or ranks are no cure for a program that cannot keep those that it has busy. */
static void say_how_to_use(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const char *variable = threading_variable(runtimes_of(run)->threading);

    if (run->verdict != VERDICT_COMPUTE || is_raised(assessment, FINDING_SPINNING_THREADS)
        || is_raised(assessment, FINDING_SERIAL_PHASE) || is_raised(assessment, FINDING_MPI_BOUND)
        || is_raised(assessment, FINDING_THREAD_IMBALANCE)
        || is_raised(assessment, FINDING_OVERSUBSCRIPTION) || !is_request_lowered(assessment))
        return;
    if (run->kind == RUN_TASKS && run->width > 1)
        finding_say(finding, " Or run more tasks at once.");
    else if (run->kind == RUN_FORKED || run->kind == RUN_SPAWNED)
        finding_say(finding, " Or start more workers.");
    else if (variable && run->launch_size <= 1 && is_script_step(run->rank_rows->step_id)
             && run->working_threads == assessment->demand->cores)
        finding_say(finding, " Or use them, with %s=%.0f.", variable,
                    floor(fmin(assessment->job->script_cpus, assessment->demand->cpus)
                          / assessment->demand->threads_per_core));
    else if (variable)
        finding_say(finding, " Or use them, with a higher %s.", variable);
    else if (run->uses_mpi)
        finding_say(finding, " Or start more ranks.");
}

static double span_of_runs_s(const struct job *job)
{
    uint64_t start_us = job->runs->start_us;
    uint64_t end_us = job->runs->end_us;

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        start_us = lesser(start_us, run->start_us);
        end_us = greater(end_us, run->end_us);
    }
    return seconds_of(end_us - start_us);
}

/* Slurm may count hardware threads as CPUs, and one thread on a core does not leave it idle. */
static double allocated_cores(const struct demand *demand)
{
    return floor(demand->cpus / demand->threads_per_core);
}

bool check_idle_cores(const struct assessment *assessment, struct finding *finding)
{
    const struct demand *demand = assessment->demand;
    double cores = allocated_cores(demand);
    double idle = cores - demand->cores;

    if (!(idle >= fmax(1, IDLE_MIN_SHARE * cores)) || demand->uses_gpu
        || demand->sight == SIGHT_GAPS)
        return false;
    finding->saving_s = NAN;
    finding->saving_core_s = idle * span_of_runs_s(assessment->job);
    finding_say(finding,
                "%.0f of %.0f allocated cores stay unused (%s core-seconds): the job never has "
                "more than %s.",
                idle, cores, phrase_amount(finding->saving_core_s).text,
                phrase_count((long long)demand->cores, "working thread").text);
    say_what_to_ask(assessment, finding);
    say_how_to_use(assessment, finding);
    return true;
}

bool check_idle_nodes(const struct assessment *assessment, struct finding *finding)
{
    const struct job *job = assessment->job;
    double idle = (double)job->nodes_allocated - job->nodes_used;

    if (idle < 1 || assessment->demand->sight < SIGHT_STOPPED || job->script_cpus == 0)
        return false;
    finding->saving_s = NAN;
    finding->saving_core_s = idle * job->script_cpus * seconds_of(job->end_us - job->start_us);
    finding_say(finding,
                "No profiled program did any work on %.0f of the job's %u nodes (about %s "
                "core-seconds).",
                idle, job->nodes_allocated, phrase_amount(finding->saving_core_s).text);
    if (is_script_step(assessment->run->rank_rows->step_id))
        finding_say(finding, " Without srun, a script's programs run on the first node alone.");
    say_what_to_ask(assessment, finding);
    return true;
}

/* A run during which the job keeps few of the cores busy that it needs at another time. */
bool check_serial_step(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct job *job = assessment->job;
    const struct demand *demand = assessment->demand;
    uint64_t edge_us = (run->end_us - run->start_us) / STEP_EDGE_PART;
    double widest = fmin(demand->cores, allocated_cores(demand));
    double busy;

    /* What another run started is a part of that, and no step that could move. */
    if (isnan(demand->cpus) || demand->sight <= SIGHT_STEPS || *run->gpu_library
        || (run->parent && !run->parent->dispatcher) || run - job->runs >= RUNS_COMPARED
        || run->working_threads > STEP_MAX_WIDTH_SHARE * widest
        || raised_meanwhile(assessment, FINDING_SERIAL_STEP))
        return false;
    busy = round(spans_peak_between(&demand->busy, run->start_us + edge_us, run->end_us - edge_us));
    busy = fmax(busy, run->working_threads);
    if (busy > STEP_MAX_WIDTH_SHARE * widest
        || (widest - busy) * run->elapsed_s < STEP_MIN_IDLE_SHARE * widest * span_of_runs_s(job))
        return false;
    finding->saving_s = NAN;
    finding->saving_core_s = (widest - busy) * run->elapsed_s;
    finding_say(finding,
                "For the %s of this %s step the job uses %.0f of the %.0f cores that it needs at "
                "another time (%s core-seconds unused). Move the step to a job of its own with %s, "
                "and chain the jobs with sbatch --dependency=afterok:JOBID.",
                phrase_duration(run->elapsed_s).text,
                run->working_threads == 1 ? "serial" : "narrow", busy, widest,
                phrase_amount(finding->saving_core_s).text,
                phrase_count((long long)busy, "core").text);
    return true;
}

/* The other tasks of an array have the same request, and may need more. */
bool is_typical_use(const struct assessment *assessment, bool chosen)
{
    const struct job *job = assessment->job;

    return assessment->demand->sight == SIGHT_WHOLE && !job->array_job_id
           && (chosen || seconds_of(job->end_us - job->start_us) > TRIAL_MAX_S);
}

/* A requeued job may have gone on from a checkpoint. */
bool check_unused_time(const struct assessment *assessment, struct finding *finding)
{
    const struct job *job = assessment->job;
    const Upload *script = assessment->demand->script;
    double elapsed_s = seconds_of(job->end_us - job->start_us);
    double enough_s = TIME_ROUND_S * ceil(TIME_HEADROOM * elapsed_s / TIME_ROUND_S);

    if (!script || !is_typical_use(assessment, script->time_chosen) || job->restart_count > 0
        || script->time_limit_s < fmax(TIME_MIN_RATIO * enough_s, enough_s + TIME_MIN_EXCESS_S))
        return false;
    finding->saving_s = NAN;
    finding_say(finding,
                "The job took %s of the %s that it asked for, and Slurm can start a shorter job "
                "sooner. For work of this size, ask for --time=%.0f:%02.0f:00.",
                phrase_duration(elapsed_s).text, phrase_duration(script->time_limit_s).text,
                floor(enough_s / 3600), fmod(enough_s, 3600) / 60);
    return true;
}
