/* The job around the runs: how it ended, and the CPU time that is in no run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/records.h"
#include "common/base/prefix.h"
#include "common/base/text.h"
#include "common/format/upload.h"

#define USED_NODE_MIN_CPU_S 0.1

/* The script's upload, whose labels no srun has changed, or else the first. */
static const Upload *leading_upload(const struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->node_count; i++) {
        if (is_script_step(analysis->nodes[i]->upload.step_id))
            return &analysis->nodes[i]->upload;
    }
    return &analysis->nodes[0]->upload;
}

static void describe_job(const Upload *upload, struct job *job)
{
    job->cluster = upload->cluster;
    job->id = upload->job_id;
    job->restart_count = upload->restart_count;
    job->array_job_id = upload->array_job_id;
    job->array_task_id = upload->array_task_id;
    job->uid = upload->uid;
    job->user = upload->user;
    job->name = upload->job_name;
    job->mode = upload->mode;
    job->start_us = upload->start_us;
    job->end_us = upload->start_us;
}

static struct ending ending_of_job(const struct analysis *analysis, const Upload *leader)
{
    struct ending ending = {ENDING__EXIT, 0};

    for (size_t i = 0; i < analysis->node_count; i++) {
        const Upload *upload = &analysis->nodes[i]->upload;

        if (is_script_step(leader->step_id) && upload != leader)
            continue;
        if (!upload->final)
            return (struct ending){ENDING__RUNNING, 0};
        if (!ending_is_failure(ending))
            ending = ending_of_wait_status(upload->wait_status);
    }
    return ending;
}

/* Slurm calls a job that if a process of its script's own step was killed for memory, however the
 * script then ends. Without a script, any step counts. */
static bool ran_out_of_memory(const struct analysis *analysis, const Upload *leader)
{
    for (size_t i = 0; i < analysis->process_count; i++) {
        const struct process_record *process = analysis->processes[i];

        if (process->row.ending.kind == ENDING__OUT_OF_MEMORY
            && (!is_script_step(leader->step_id) || &process->node->upload == leader))
            return true;
    }
    return analysis->job.ending.kind == ENDING__OUT_OF_MEMORY;
}

static const char *state_of_job(const struct analysis *analysis, const Upload *leader)
{
    struct ending ending = analysis->job.ending;
    const Upload *latest = NULL;

    for (size_t i = 0; i < analysis->node_count; i++) {
        const Upload *upload = &analysis->nodes[i]->upload;

        if (*upload->job_state && (!latest || upload->end_us > latest->end_us))
            latest = upload;
    }
    if (latest)
        return latest->job_state;
    if (ending.kind == ENDING__RUNNING)
        return "RUNNING";
    if (leader->job_id != 0 && ran_out_of_memory(analysis, leader))
        return "OUT_OF_MEMORY";
    return ending_is_failure(ending) ? "FAILED" : "COMPLETED";
}

static int order_by_node_name(const void *left, const void *right)
{
    const struct node_record *a = *(const struct node_record *const *)left;
    const struct node_record *b = *(const struct node_record *const *)right;

    return strcmp(a->upload.node, b->upload.node);
}

/* The CPU time of one step on one node, or INFINITY where that does not tell whether it worked. */
static double work_s(const struct node_record *node)
{
    double cpu_s = node->brief_cpu_s;

    for (size_t i = 0; i < node->process_count; i++) {
        const struct process_record *process = &node->processes[i];

        if (*process->gpu_library)
            return INFINITY;
        cpu_s += process->row.cpu_s;
    }
    if (isnan(cpu_s) || node->process_count == 0 || is_script_step(node->upload.step_id))
        return INFINITY;
    return cpu_s;
}

static int count_job_nodes(struct analysis *analysis)
{
    size_t count = analysis->node_count;
    const struct node_record **nodes =
        arena_array(&analysis->arena, count, sizeof(struct node_record *));
    struct job *job = &analysis->job;
    double node_work_s = 0;

    if (!nodes)
        return -1;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = analysis->nodes[i];
        if (is_script_step(nodes[i]->upload.step_id) && !job->one_step) {
            job->nodes_allocated = nodes[i]->job_nodes;
            job->script_cpus = nodes[i]->upload.node_cpus;
        }
    }
    qsort(nodes, count, sizeof(struct node_record *), order_by_node_name);
    job->nodes = job->nodes_used = 0;
    for (size_t i = 0; i < count; i++) {
        node_work_s += work_s(nodes[i]);
        if (i + 1 < count && order_by_node_name(&nodes[i], &nodes[i + 1]) == 0)
            continue;
        job->nodes++;
        job->nodes_used += node_work_s >= USED_NODE_MIN_CPU_S;
        node_work_s = 0;
    }
    return 0;
}

/* siteprof's own helpers run unsampled on purpose, and that is no gap in the profile. */
static bool is_skipped(const struct process_record *process)
{
    return process->not_sampled != NOT_SAMPLED__NO
           && strcmp(process->program, text_file_name(PREFIX_COLLECTOR)) != 0
           && strcmp(process->program, text_file_name(PREFIX_NODE_HELPER)) != 0;
}

static void add_node(const struct node_record *node, struct job *job)
{
    if (node->upload.start_us < job->start_us)
        job->start_us = node->upload.start_us;
    if (node->upload.end_us > job->end_us)
        job->end_us = node->upload.end_us;
    job->profiles_unreadable += node->unreadable;
    if (node->upload.problem[0] && job->profiles_failed++ == 0) {
        job->problem = node->upload.problem;
        job->problem_node = node->upload.node;
    }
    job->processes_lost += node->processes_lost;
    job->collector_restarts += node->collector_restarts;
    job->overhead_cpu_s += node->overhead_cpu_s;
    job->other_processes += node->brief_processes;
    job->other_cpu_s += node->brief_cpu_s;
    job->unseen_cpu_s += node->unseen_cpu_s;
    job->kernel_cpu_s += node->upload.tasks_cpu_us ? seconds_of(node->upload.tasks_cpu_us) : NAN;
    job->cpu_s += node->brief_cpu_s;
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process_record *process = &node->processes[i];
        double cpu_s = fmax(0, process->row.cpu_s);

        job->cpu_s += cpu_s;
        if (!process->run && !is_skipped(process)) {
            job->other_processes += process->tasks;
            job->other_cpu_s += cpu_s;
        }
    }
}

static int order_unsampled_by_name(const void *left, const void *right)
{
    const struct unsampled_row *a = left;
    const struct unsampled_row *b = right;

    return strcmp(a->program, b->program) ?: ORDER(a->reason, b->reason);
}

static int order_unsampled_by_cpu(const void *left, const void *right)
{
    const struct unsampled_row *a = left;
    const struct unsampled_row *b = right;

    return ORDER(fmax(-1, b->cpu_s), fmax(-1, a->cpu_s)) ?: order_unsampled_by_name(a, b);
}

/* Folds equal neighbours into one row, whose CPU time is what is known of theirs. */
static size_t fold_unsampled(struct unsampled_row *rows, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_unsampled_by_name(&rows[kept - 1], &rows[i]) == 0) {
            rows[kept - 1].processes += rows[i].processes;
            rows[kept - 1].refusal = rows[kept - 1].refusal ?: rows[i].refusal;
            if (!isnan(rows[i].cpu_s))
                rows[kept - 1].cpu_s = fmax(0, rows[kept - 1].cpu_s) + rows[i].cpu_s;
        } else {
            rows[kept++] = rows[i];
        }
    }
    return kept;
}

static int list_unsampled(struct analysis *analysis)
{
    struct job *job = &analysis->job;
    size_t count = 0;

    job->unsampled = arena_array(&analysis->arena, analysis->process_count, sizeof *job->unsampled);
    if (!job->unsampled)
        return -1;
    for (size_t i = 0; i < analysis->process_count; i++) {
        const struct process_record *process = analysis->processes[i];

        if (is_skipped(process))
            job->unsampled[count++] =
                (struct unsampled_row){process->program, process->not_sampled, process->refusal,
                                       process->tasks, process->row.cpu_s};
    }
    qsort(job->unsampled, count, sizeof *job->unsampled, order_unsampled_by_name);
    job->unsampled_count = fold_unsampled(job->unsampled, count);
    qsort(job->unsampled, job->unsampled_count, sizeof *job->unsampled, order_unsampled_by_cpu);
    return 0;
}

int summary_of_job(struct analysis *analysis)
{
    struct job *job = &analysis->job;
    const Upload *leader = leading_upload(analysis);

    describe_job(leader, job);
    job->ending = ending_of_job(analysis, leader);
    job->state = state_of_job(analysis, leader);
    for (size_t i = 0; i < analysis->node_count; i++)
        add_node(analysis->nodes[i], job);
    /* A collector always costs something, so 0 means that nobody measured it. */
    if (job->overhead_cpu_s == 0)
        job->overhead_cpu_s = NAN;
    job->overhead_pct = job->cpu_s > 0 ? 100 * job->overhead_cpu_s / job->cpu_s : NAN;
    if (steps_list(analysis) < 0 || count_job_nodes(analysis) < 0)
        return -1;
    failures_find(analysis);
    return list_unsampled(analysis);
}
