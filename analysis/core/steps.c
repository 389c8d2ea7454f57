/* Where a job's allocated core-time went: what it was given, and what each step used. */
#include <math.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"
#include "common/base/bounds.h"

static void add_to_step(const struct node_record *node, struct step_row *step)
{
    const Upload *upload = &node->upload;

    step->start_us =
        step->nodes_reported ? lesser(step->start_us, upload->start_us) : upload->start_us;
    step->end_us = greater(greater(step->end_us, upload->end_us), step->start_us);
    step->cpus += upload->node_cpus ? (double)upload->node_cpus : NAN;
    step->cpu_s += node->brief_cpu_s;
    for (size_t i = 0; i < node->process_count; i++)
        step->cpu_s += fmax(0, node->processes[i].row.cpu_s);
    if (!upload->final)
        step->ending = (struct ending){ENDING__RUNNING, 0};
    else if (step->nodes_reported == 0
             || (step->ending.kind == ENDING__EXIT && step->ending.code == 0))
        step->ending = ending_of_wait_status(upload->wait_status);
    step->id = upload->step_id;
    step->nodes_reported++;
    step->nodes_final += upload->final;
    if (!is_script_step(step->id) && upload->step_nodes > step->nodes)
        step->nodes = upload->step_nodes;
    if (step->nodes_reported > step->nodes)
        step->nodes = step->nodes_reported;
}

/* Runs are in order, so the earliest is the largest. */
static void note_runs(const struct node_record *node, struct step_row *step)
{
    for (size_t i = 0; i < node->process_count; i++) {
        const struct run *run = node->processes[i].run;

        if (run && (!step->largest || run < step->largest))
            step->largest = run;
    }
}

/* A script's step has the cores of its own node only. */
static double allocated_cpus(const struct analysis *analysis)
{
    const struct job *job = &analysis->job;
    double cpus = NAN;

    if (job->one_step)
        return job->steps[0].nodes_reported == job->steps[0].nodes ? job->steps[0].cpus : NAN;
    for (size_t i = 0; i < analysis->node_count; i++) {
        const struct node_record *node = analysis->nodes[i];

        if (node->job_cpus)
            return node->job_cpus;
        if (is_script_step(node->upload.step_id) && node->job_nodes == 1 && node->upload.node_cpus)
            cpus = node->upload.node_cpus;
    }
    return cpus;
}

int steps_list(struct analysis *analysis)
{
    struct job *job = &analysis->job;

    job->steps = arena_array(&analysis->arena, analysis->node_count, sizeof *job->steps);
    if (!job->steps)
        return -1;
    for (size_t i = 0; i < analysis->node_count; i++) {
        const Upload *upload = &analysis->nodes[i]->upload;

        if (i == 0 || upload->step_id != job->steps[job->step_count - 1].id)
            job->step_count++;
        add_to_step(analysis->nodes[i], &job->steps[job->step_count - 1]);
        note_runs(analysis->nodes[i], &job->steps[job->step_count - 1]);
    }
    job->complete = job->ranks_missing == 0;
    for (size_t i = 0; i < job->step_count; i++)
        job->complete &= job->steps[i].nodes_final == job->steps[i].nodes;
    job->allocated_core_s = allocated_cpus(analysis) * seconds_of(job->end_us - job->start_us);
    return 0;
}
