#include "analysis/findings/demand.h"

#include <math.h>

#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/threads/survey.h"
#include "common/base/bounds.h"

#define WORK_MIN_CPU_S 0.05 /* less, as `srun hostname` takes, keeps no core busy */

/* One process's end and the next one's start may seem to overlap. */
#define OVERLAP_MAX_US 50000
#define OVERLAP_MAX_PART 10
#define WIDTH_SLACK 0.05

static const struct holder whole_job = {0};

enum measure {
    MEASURE_TASK_CORES,   /* of one task, with all that it started */
    MEASURE_SCRIPT_CORES, /* of what the script runs on its own node, with no launcher */
    MEASURE_STEP_TASKS,
    MEASURE_MPIRUN_TASKS,
    MEASURE_NODE_MEMORY,
    MEASURE_CPU_MEMORY,
    MEASURE_COUNT,
};

static double cores_of(const struct process_record *process)
{
    const struct run *run = process->run;
    double cpu_s = fmax(process->row.cpu_s, process_threads_of(process)->runnable_s);
    double mean = cpu_s / process->row.elapsed_s;
    double at_once = ceil(process->lives_s / process->row.elapsed_s - WIDTH_SLACK);

    if (!run || run->dispatcher || run->cpu_s < WORK_MIN_CPU_S * run->width)
        return cpu_s >= WORK_MIN_CPU_S ? mean : 0;
    /* Many threads that each do little are not working threads, but together they need cores. */
    return fmax(process->row.threads * fmax(1, at_once), floor(mean));
}

/* mpirun wants a task of the job for each rank. torchrun and Flux start theirs within one. */
static bool is_from_mpirun(const struct process_record *process)
{
    return process->launcher == LAUNCHER__OPEN_MPI || process->launcher == LAUNCHER__PMI
           || process->launcher == LAUNCHER__PMIX;
}

static uint64_t certain_end_us(uint64_t start_us, uint64_t end_us)
{
    return end_us - lesser(OVERLAP_MAX_US, (end_us - start_us) / OVERLAP_MAX_PART);
}

static void add_cores(const struct process_record *process, struct spans *spans,
                      struct demand *demand)
{
    const Upload *upload = &process->node->upload;
    uint64_t start_us = process->start_us;
    uint64_t end_us = certain_end_us(start_us, process->end_us);
    double cores = cores_of(process);

    spans_add(&demand->busy, whole_job, start_us, end_us, cores);
    if (process->launcher == LAUNCHER__SLURM || is_from_mpirun(process))
        spans_add(&spans[MEASURE_TASK_CORES], (struct holder){process->launch, process->row.rank},
                  start_us, end_us, cores);
    else if (is_script_step(upload->step_id))
        spans_add(&spans[MEASURE_SCRIPT_CORES], whole_job, start_us, end_us, cores);
    else
        spans_add(&spans[MEASURE_TASK_CORES], (struct holder){process->node, 0}, start_us, end_us,
                  cores / fmax(1, upload->node_tasks));
    if (!is_from_mpirun(process))
        return;
    demand->tasks = (uint32_t)greater(demand->tasks, process->launch_ranks);
    if (process->task)
        spans_add(&spans[MEASURE_MPIRUN_TASKS], whole_job, start_us, end_us, 1);
}

/* Each process counts with its own peak for all its life, so no spike between two polls is lost. */
static void add_memory(const struct process_record *process, struct spans *spans,
                       struct demand *demand)
{
    const Upload *upload = &process->node->upload;
    double at_once = fmax(1, ceil(process->lives_s / process->row.elapsed_s));
    double kib = process->row.peak_rss_kib * at_once;
    double cpus = upload->node_cpus;

    spans_add(&spans[MEASURE_NODE_MEMORY], (struct holder){upload->node, 0}, process->start_us,
              process->end_us, kib);
    spans_add(&spans[MEASURE_CPU_MEMORY], (struct holder){process->node, 0}, process->start_us,
              process->end_us, kib / cpus);
    /* A cgroup also counts files in /dev/shm. */
    demand->node_kib = fmax(demand->node_kib, nodes_limited_peak_kib(process));
    demand->cpu_kib = fmax(demand->cpu_kib, nodes_limited_peak_kib(process) / cpus);
}

static void add_step(const struct node_record *node, struct spans *spans, struct demand *demand)
{
    const Upload *upload = &node->upload;

    demand->threads_per_core = (uint32_t)greater(demand->threads_per_core, node->threads_per_core);
    if (node->online_cpus)
        demand->node_size = fmin(demand->node_size, node->online_cpus);
    if (is_script_step(upload->step_id))
        return;
    demand->nodes = (uint32_t)greater(demand->nodes, upload->step_nodes);
    demand->tasks = (uint32_t)greater(demand->tasks, upload->step_tasks);
    spans_add(&spans[MEASURE_STEP_TASKS], whole_job, upload->start_us,
              certain_end_us(upload->start_us, greater(upload->start_us, upload->end_us)),
              upload->node_tasks);
}

static bool is_memory_known(const struct analysis *analysis, const struct demand *demand)
{
    for (size_t i = 0; i < analysis->process_count; i++) {
        const struct process_record *process = analysis->processes[i];

        if (isnan(process->row.peak_rss_kib) && !demand_is_slight(&analysis->job, process))
            return false;
    }
    /* A GPU's driver holds memory that is in no resident set. */
    return demand->sight == SIGHT_WHOLE && !demand->uses_gpu
           && analysis->job.collector_restarts == 0;
}

static double allocated_cpus(const struct job *job)
{
    double cpus = job->allocated_core_s / seconds_of(job->end_us - job->start_us);

    if (job->nodes_allocated > job->nodes_used)
        cpus = cpus * job->nodes_used / job->nodes_allocated;
    if (cpus > 0)
        return round(cpus);
    cpus = job->script_cpus ? (double)job->script_cpus : NAN;
    for (size_t i = 0; i < job->step_count; i++)
        cpus = fmax(cpus, job->steps[i].cpus);
    return cpus;
}

static uint32_t whole_count(double count)
{
    return (uint32_t)fmin(fmax(1, count), LIMIT_RANKS);
}

static void size_request(const struct job *job, struct spans *spans, struct demand *demand)
{
    double task_cores = round(spans_peak(&spans[MEASURE_TASK_CORES]));
    double script_cores = round(spans_peak(&spans[MEASURE_SCRIPT_CORES]));
    double tasks =
        fmax(spans_peak(&spans[MEASURE_STEP_TASKS]), spans_peak(&spans[MEASURE_MPIRUN_TASKS]));

    demand->cores = fmax(1, round(spans_peak(&demand->busy)));
    demand->nodes = whole_count(fmax(demand->nodes, job->nodes_used));
    demand->tasks = whole_count(fmax(fmax(tasks, demand->tasks), demand->nodes));
    task_cores = fmax(task_cores, ceil(demand->cores / demand->tasks));
    /* Of several nodes, the script's may get a single task. */
    if (demand->nodes > 1)
        task_cores = fmax(task_cores, script_cores);
    demand->cpus_per_task = whole_count(task_cores * demand->threads_per_core);
}

static void size_memory(const struct analysis *analysis, struct spans *spans, struct demand *demand)
{
    if (!demand->script || !is_memory_known(analysis, demand)) {
        demand->node_kib = demand->cpu_kib = NAN;
        return;
    }
    demand->node_kib = fmax(demand->node_kib, spans_peak(&spans[MEASURE_NODE_MEMORY]));
    demand->cpu_kib = fmax(fmax(demand->cpu_kib, spans_peak(&spans[MEASURE_CPU_MEMORY])),
                           demand->node_kib / demand->script->node_cpus);
}

int demand_measure(const struct analysis *analysis, struct demand *demand)
{
    struct spans spans[MEASURE_COUNT] = {0};
    bool failed;

    *demand = (struct demand){.threads_per_core = 1, .node_size = NAN};
    demand_survey(analysis, demand);
    demand->cpus = allocated_cpus(&analysis->job);
    for (size_t i = 0; i < analysis->node_count; i++)
        add_step(analysis->nodes[i], spans, demand);
    /* One after the other, as a large job's spans take tens of MiB. */
    for (size_t i = 0; i < analysis->process_count; i++)
        add_memory(analysis->processes[i], spans, demand);
    size_memory(analysis, spans, demand);
    spans_release(&spans[MEASURE_NODE_MEMORY]);
    spans_release(&spans[MEASURE_CPU_MEMORY]);
    for (size_t i = 0; i < analysis->process_count; i++)
        add_cores(analysis->processes[i], spans, demand);
    size_request(&analysis->job, spans, demand);
    failed = demand->busy.failed;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        failed |= spans[measure].failed;
        spans_release(&spans[measure]);
    }
    return failed ? -1 : 0;
}

void demand_release(struct demand *demand)
{
    spans_release(&demand->busy);
}
