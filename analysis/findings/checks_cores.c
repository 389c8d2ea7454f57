/* Findings about too few cores, and about cores that only wait. */
#include <math.h>

#include "analysis/core/stats.h"
#include "analysis/findings/checks.h"
#include "analysis/sections/binding/binding.h"
#include "analysis/sections/runtimes/runtimes.h"
#include "analysis/sections/stops/stops.h"
#include "analysis/sections/threads/threads.h"

#define WAITING_MIN_SHARE 0.5

static void say_how_to_shrink(const struct run *run, struct finding *finding)
{
    const struct crowding *crowding = crowding_of(run);
    const char *variable = threading_variable(runtimes_of(run)->threading);
    uint32_t each = crowding->cpu_count / crowding->ranks;

    if (each == 0 || run->threads == 1) {
        finding_say(finding, "run at most %s on %s",
                    phrase_count(crowding->cpu_count, row_noun(run)).text,
                    crowding->cpu_count == 1 ? "that CPU" : "those CPUs");
        if (variable && run->threads > 1)
            finding_say(finding, ", with %s=1", variable);
    } else if (variable) {
        finding_say(finding, "set %s=%u", variable, each);
    } else {
        finding_say(finding, "give it %s", phrase_count(each, "working thread").text);
    }
}

/* For a run that is bound to fewer CPUs than the job has for it. */
static void say_how_to_bind(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;

    if (run->processes[0]->launcher == LAUNCHER__OPEN_MPI)
        finding_say(finding, " Start it with mpirun --bind-to none, or ");
    else if (run_has_ranks(run) && !run->next_coupled)
        finding_say(finding,
                    " Start it with srun --ntasks=%u --cpus-per-task=%u --cpu-bind=cores, or ",
                    run->ranks, run->threads);
    else
        finding_say(finding, " Bind what starts it to more of the job's CPUs, or ");
}

/* More cores are a cure only if the same nodes have them. */
static bool can_ask_for_more(const struct demand *demand)
{
    double node_tasks = ceil((double)demand->tasks / demand->nodes);

    return demand->sight == SIGHT_WHOLE && demand->cores > demand->cpus
           && node_tasks * demand->cpus_per_task <= demand->node_size;
}

bool check_oversubscription(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct demand *demand = assessment->demand;
    const struct crowding *crowding = crowding_of(run);
    bool bound = crowding->cpu_count == 1 || crowding->cpu_count < crowding->allocated_cpus;

    if (crowding->waiting_share == 0)
        return false;
    finding_say(finding, "On %.64s, %s of %s %s %s (%.40s) and wait for it %.0f%% of the time.",
                crowding->node, phrase_count(crowding->threads, "thread").text,
                phrase_count(crowding->ranks, row_noun(run)).text, bound ? "are bound to" : "share",
                phrase_count(crowding->cpu_count, "CPU").text, crowding->cpus,
                100 * crowding->waiting_share);
    finding_save(finding, run, "A core for each would save about",
                 crowding->waiting_share * run_sampled_elapsed_s(run));
    if (can_ask_for_more(demand)) {
        finding_say(finding, " Ask for ");
        finding_say_request(finding, assessment);
        finding_say(finding, ", or ");
    } else if (bound && !(run->working_threads > demand->cpus)
               && !(crowding->threads > demand->node_size)) {
        say_how_to_bind(assessment, finding);
    } else {
        finding_say(finding, " Unless the job can have more cores, ");
    }
    say_how_to_shrink(run, finding);
    finding_say(finding, ".");
    return true;
}

double overlap_s(const struct run *a, const struct run *b)
{
    return fmin(seconds_of(a->end_us), seconds_of(b->end_us))
           - fmax(seconds_of(a->start_us), seconds_of(b->start_us));
}

double others_core_s(const struct job *job, const struct run *run)
{
    double core_s = job->other_cpu_s;

    if (run - job->runs >= RUNS_COMPARED)
        return NAN;
    for (size_t i = 0; i < job->unsampled_count; i++)
        core_s += job->unsampled[i].cpu_s;
    for (const struct run *other = job->runs; other < job->runs + job->run_count; other++) {
        if (other != run && overlap_s(run, other) > 0)
            core_s += (threads_of(other)->runnable_core_s + stops_of(other)->stopped_cpu_s)
                      * overlap_s(run, other) / other->elapsed_s;
    }
    return core_s;
}

bool check_waiting(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct function_row *top = run->functions;
    bool are_workers = run->kind == RUN_FORKED || run->kind == RUN_SPAWNED;
    /* The time that it is held against leaves out the main thread's wait for a core too. Workers
     * all wait for the one script that feeds them. */
    double busy_s = threads_of(run)->runnable_core_s / run->ranks_reported
                    + others_core_s(assessment->job, run) / (are_workers ? 1 : run->ranks_reported)
                    - fmax(0, run->core_wait_s);

    if (run->activity_s[ACTIVITY_BLOCKED] < WAITING_MIN_SHARE * run->time_s || *run->gpu_library
        || (run->waits_by_blocking && is_raised(assessment, FINDING_RANK_IMBALANCE))
        || is_raised(assessment, FINDING_WAITS_FOR_WORKERS)
        || is_raised(assessment, FINDING_WAITS_FOR_DATA)
        || is_raised(assessment, FINDING_STRAGGLERS) || assessment->demand->lacks_steps
        || !(busy_s < (1 - WAITING_MIN_SHARE) * run->time_s) || run->function_count == 0
        || raised_meanwhile(assessment, FINDING_MOSTLY_WAITING))
        return false;
    finding_say(finding, "The program is blocked for %.0f%% of its time",
                100 * run->activity_s[ACTIVITY_BLOCKED] / run->time_s);
    if (*top->library && top->blocked_s >= run->activity_s[ACTIVITY_BLOCKED] / 2)
        finding_say(finding, ", mostly in %.*s", NAME_BYTES, top->name);
    finding_say(finding, ", and nothing else keeps its cores busy.");
    finding_save_mean(finding, run, "Not waiting would save up to",
                      fmin(run->activity_s[ACTIVITY_BLOCKED], run->time_s - busy_s));
    if (run_has_ranks(run))
        finding_say(finding, " To wait for another job, use sbatch --dependency=afterok:JOBID.");
    else
        finding_say(finding, " `siteprof report --callers` shows where its %ss wait.",
                    row_noun(run));
    return true;
}
