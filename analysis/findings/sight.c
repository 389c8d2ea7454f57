/* How much of a job's script its profiles show. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/findings/demand.h"

#define SLIGHT_MAX_CPU_S 0.1
#define SLIGHT_MAX_SHARE 0.01 /* of the job's CPU time */
#define SLIGHT_MAX_LIFE_S 2   /* for one whose CPU time is not known */
#define BRIEF_MAX_CPU_S 0.5
#define BRIEF_MAX_SHARE 0.1

bool demand_is_slight(const struct job *job, const struct process_record *process)
{
    if (isnan(process->row.cpu_s))
        return process->row.elapsed_s < SLIGHT_MAX_LIFE_S;
    return process->row.cpu_s < fmax(SLIGHT_MAX_CPU_S, SLIGHT_MAX_SHARE * job->cpu_s);
}

static bool hides_work(const struct job *job, const struct process_record *process)
{
    if (strcmp(process->program, "ssh") == 0)
        return true;
    return (process->not_sampled != NOT_SAMPLED__NO || process->quality.threads_not_sampled > 0)
           && !demand_is_slight(job, process);
}

/* Each srun forks a helper. */
static bool is_srun(const struct process_record *process)
{
    return strcmp(process->program, "srun") == 0 && !process->owner;
}

/* A step that was not profiled, or whose uploads are still to come, leaves a gap in the steps'
 * numbers or an srun with no step. */
static bool lacks_steps(const struct analysis *analysis)
{
    const struct job *job = &analysis->job;
    size_t steps = 0;
    size_t sruns = 0;

    for (size_t i = 0; i < job->step_count && job->steps[i].id < STEP_INTERACTIVE; i++) {
        if (job->steps[i].id != steps++)
            return true;
    }
    for (size_t i = 0; i < analysis->process_count; i++)
        sruns += is_srun(analysis->processes[i]) ? analysis->processes[i]->tasks : 0;
    return sruns > steps;
}

static bool has_gaps(const struct analysis *analysis)
{
    const struct job *job = &analysis->job;
    double brief_cpu_s = 0;

    if (job->ranks_missing || job->profiles_unreadable || job->profiles_failed
        || job->processes_lost)
        return true;
    for (size_t i = 0; i < job->step_count; i++) {
        if (job->steps[i].nodes_reported < job->steps[i].nodes)
            return true;
    }
    for (size_t i = 0; i < analysis->process_count; i++) {
        if (hides_work(job, analysis->processes[i]))
            return true;
    }
    for (size_t i = 0; i < analysis->node_count; i++)
        brief_cpu_s += analysis->nodes[i]->brief_cpu_s;
    return brief_cpu_s > fmax(BRIEF_MAX_CPU_S, BRIEF_MAX_SHARE * job->cpu_s);
}

static bool has_failure(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->node_count; i++) {
        if (analysis->nodes[i]->upload.wait_status != 0)
            return true;
    }
    return analysis->job.worst || strcmp(analysis->job.state, "COMPLETED") != 0;
}

static enum sight find_sight(const struct analysis *analysis, const struct demand *demand)
{
    if (demand->lacks_steps || has_gaps(analysis))
        return SIGHT_GAPS;
    if (!demand->script)
        return SIGHT_STEPS;
    if (!analysis->job.complete)
        return SIGHT_SO_FAR;
    return has_failure(analysis) ? SIGHT_STOPPED : SIGHT_WHOLE;
}

void demand_survey(const struct analysis *analysis, struct demand *demand)
{
    for (size_t i = 0; i < analysis->node_count && !analysis->job.one_step; i++) {
        if (is_script_step(analysis->nodes[i]->upload.step_id))
            demand->script = &analysis->nodes[i]->upload;
    }
    for (size_t i = 0; i < analysis->process_count; i++) {
        const struct process_record *process = analysis->processes[i];

        demand->uses_gpu |= *process->gpu_library != '\0';
        if (!is_srun(process))
            continue;
        demand->srun_sets_cpus |= fnmatch("* -@(c|-cpus)*", process->command, FNM_EXTMATCH) == 0;
        demand->srun_sets_memory |= strstr(process->command, " --mem") != NULL;
    }
    demand->lacks_steps = demand->script && lacks_steps(analysis);
    demand->sight = find_sight(analysis, demand);
}
