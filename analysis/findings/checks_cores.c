/* Findings about too few cores, too many, and cores that only wait. */
#include <math.h>

#include "analysis/core/stats.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/binding/binding.h"
#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"

#define IDLE_MIN_SHARE 0.25
#define WAITING_MIN_SHARE 0.5
#define RUNS_COMPARED 200 /* each is held against all the others */

bool check_oversubscription(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct crowding *crowding = crowding_of(run);
    bool bound = crowding->cpu_count == 1 || crowding->cpu_count < crowding->allocated_cpus;

    if (crowding->waiting_share == 0)
        return false;
    finding_say(finding, "On %.64s, %s of %s %s %s (%.40s) and wait for it %.0f%% of the time.",
                crowding->node, phrase_count(crowding->threads, "thread").text,
                phrase_count(crowding->ranks, !run_has_ranks(run) ? "worker" : "rank").text,
                bound ? "are bound to" : "share", phrase_count(crowding->cpu_count, "CPU").text,
                crowding->cpus, 100 * crowding->waiting_share);
    finding_save(finding, run, "A core for each would save about",
                 crowding->waiting_share * run_sampled_elapsed_s(run));
    finding_say(finding, " Start it with srun --cpus-per-task=%u --cpu-bind=cores",
                !run_has_ranks(run) ? crowding->threads : run->threads);
    if (run->uses_mpi && bound)
        finding_say(finding, " (Open MPI: mpirun --map-by slot:PE=%u)", run->threads);
    if (run->threads > 1 || !run_has_ranks(run))
        finding_say(finding, ", or %s.",
                    !run_has_ranks(run) ? "start fewer workers" : "lower OMP_NUM_THREADS");
    else
        finding_say(finding, ", and with no more ranks than cores.");
    return true;
}

double others_core_s(const struct job *job, const struct run *run)
{
    double core_s = job->other_cpu_s;

    if (run - job->runs >= RUNS_COMPARED)
        return NAN;
    for (size_t i = 0; i < job->unsampled_count; i++)
        core_s += job->unsampled[i].cpu_s;
    for (const struct run *other = job->runs; other < job->runs + job->run_count; other++) {
        double overlap_s = fmin(seconds_of(run->end_us), seconds_of(other->end_us))
                           - fmax(seconds_of(run->start_us), seconds_of(other->start_us));

        if (other != run && overlap_s > 0)
            core_s += (threads_of(other)->runnable_core_s + stops_of(other)->stopped_cpu_s)
                      * overlap_s / other->elapsed_s;
    }
    return core_s;
}

/* Slurm may count hardware threads as CPUs, and one thread on a core does not leave it idle. */
bool check_idle_cores(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    double cpus =
        fmax(nodes_of(run)->allocated_core_s / run->elapsed_s, assessment->job->script_cpus);
    double cores = floor(cpus / fmax(1, nodes_of(run)->threads_per_core) + 0.01);
    double idle =
        round(cores - run->working_threads - others_core_s(assessment->job, run) / run->elapsed_s);

    if (!(idle >= fmax(1, IDLE_MIN_SHARE * cores)) || *run->gpu_library
        || run->ranks_reported < run->ranks || run->quality.threads_not_sampled > 0)
        return false;
    finding->saving_s = NAN;
    finding->saving_core_s = idle * run->elapsed_s;
    finding_say(finding,
                "%.0f of %.0f allocated cores stay unused (%s core-seconds): the program has %s. ",
                idle, cores, phrase_amount(finding->saving_core_s).text,
                phrase_count(run->working_threads, "working thread").text);
    if (!run_has_ranks(run))
        finding_say(finding, "Ask for --cpus-per-task=%u, or start more workers.",
                    run->working_threads);
    else
        finding_say(finding,
                    "Ask for --ntasks=%u --cpus-per-task=%u, or use them: start it with srun, and "
                    "set OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK if it has threads.",
                    run->ranks, run->threads);
    return true;
}

/* It is the job's finding, and goes with its largest run. */
bool check_idle_nodes(const struct assessment *assessment, struct finding *finding)
{
    const struct job *job = assessment->job;
    double idle = (double)job->nodes_allocated - job->nodes_used;

    if (assessment->run != job->runs || idle < 1 || !job->complete || job->script_cpus == 0)
        return false;
    finding->saving_s = NAN;
    finding->saving_core_s = idle * job->script_cpus * seconds_of(job->end_us - job->start_us);
    finding_say(finding,
                "No profiled program did any work on %.0f of the job's %u nodes (about %s "
                "core-seconds). A batch script runs on the first node alone: start the program "
                "with srun, or ask for --nodes=%u.",
                idle, job->nodes_allocated, phrase_amount(finding->saving_core_s).text,
                job->nodes_used);
    return true;
}

bool check_waiting(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *top = run->functions;
    /* The time that it is held against leaves out the main thread's wait for a core too. */
    double busy_s = (threads_of(run)->runnable_core_s + others_core_s(assessment->job, run))
                        / run->ranks_reported
                    - fmax(0, run->core_wait_s);

    if (run->activity_s[ACTIVITY_BLOCKED] < WAITING_MIN_SHARE * run->time_s || *run->gpu_library
        || (run->waits_by_blocking && is_raised(assessment, FINDING_RANK_IMBALANCE))
        || is_raised(assessment, FINDING_WAITS_FOR_WORKERS)
        || !(busy_s < (1 - WAITING_MIN_SHARE) * run->time_s) || run->function_count == 0)
        return false;
    finding_say(finding, "The program is blocked for %.0f%% of its time",
                100 * run->activity_s[ACTIVITY_BLOCKED] / run->time_s);
    if (*top->library && top->blocked_s >= run->activity_s[ACTIVITY_BLOCKED] / 2)
        finding_say(finding, ", mostly in %.*s", NAME_BYTES, top->name);
    finding_say(finding, ", and nothing else keeps its cores busy.");
    finding_save_mean(finding, run, "Not waiting would save up to",
                      fmin(run->activity_s[ACTIVITY_BLOCKED], run->time_s - busy_s));
    finding_say(finding, " To wait for another job, use sbatch --dependency=afterok:JOBID.");
    return true;
}
