/* A job as JSON. docs/json.md describes every field and the bounds below. */
#include "analysis/core/section.h"
#include "analysis/core/stats.h"
#include "analysis/report/derived.h"
#include "analysis/report/fields.h"
#include "analysis/report/report.h"
#include "analysis/report/step.h"
#include "analysis/sections/outside/outside.h"
#include "common/base/bounds.h"
#include "common/base/vector.h"

#define REPORT_FORMAT 1
#define MAX_RUNS 1000
#define MAX_FINDINGS 200
#define MAX_UNSAMPLED 100
#define DETAILED_RUNS 20

static const struct run_bounds detailed = {
    .functions = 1000, .ranks = 2048, .frames = 2000, .bins = 64, .files = 50, .timeline = true};
static const struct run_bounds brief = {
    .functions = 20, .ranks = 16, .frames = 50, .bins = 8, .files = 5};

static void put_count_if(struct fields *object, const char *key, bool known, uint32_t count)
{
    put_json(object, key, known ? json_integer(count) : json_null());
}

/* From 1, as --run takes it. */
static void put_run_number(struct fields *object, const char *key, const struct job *job,
                           const struct run *run)
{
    put_count_if(object, key, run && run - job->runs < MAX_RUNS, run ? run - job->runs + 1 : 0);
}

/* The failure that tells most, where no run has one. */
static json_t *failure_to_json(const struct job *job)
{
    struct fields fields;
    char name[STEP_NAME_SIZE];

    if (job->worst || (!job->worst_step && !job->failed_program))
        return json_null();
    fields.json = json_object();
    put_text(&fields, "program", job->failed_program);
    put_text(&fields, "step_name",
             job->failed_program ? NULL : step_format(job->worst_step->id, name));
    put_ending(&fields, job->failed_program ? job->failed_ending : job->worst_step->ending);
    return fields.json;
}

static json_t *job_to_json(const struct job *job)
{
    struct fields fields = {json_object()};

    put_count_if(&fields, "id", job->id != 0, job->id);
    put_count_if(&fields, "array_job_id", job->array_job_id != 0, job->array_job_id);
    put_count_if(&fields, "array_task_id", job->array_job_id != 0, job->array_task_id);
    put_text(&fields, "cluster", job->cluster);
    put_text(&fields, "name", job->name);
    put_text(&fields, "user", job->user);
    put_count(&fields, "uid", job->uid);
    put_text(&fields, "mode", job->mode);
    put_count(&fields, "restart_count", job->restart_count);
    put_count_if(&fields, "step", job->one_step, job->steps[0].id);
    put_text(&fields, "state", job->state);
    put_ending(&fields, job->ending);
    put_figure(&fields, "start", seconds_of(job->start_us));
    put_figure(&fields, "end", seconds_of(job->end_us));
    put_figure(&fields, "elapsed_s", seconds_of(job->end_us - job->start_us));
    put_count(&fields, "nodes", job->nodes);
    put_figure(&fields, "cpu_s", job->cpu_s);
    put_figure(&fields, "kernel_cpu_s", job->kernel_cpu_s);
    put_figure(&fields, "allocated_core_s", job->allocated_core_s);
    put_run_number(&fields, "worst_run", job, job->worst);
    put_json(&fields, "failure", failure_to_json(job));
    return fields.json;
}

static void put_runs(struct fields *object, const struct job *job)
{
    struct fields list = {json_array()};
    struct fields omitted = {json_object()};
    double omitted_cpu_s = 0;

    for (size_t i = 0; i < job->run_count; i++) {
        if (i < DETAILED_RUNS)
            put_item(&list, run_to_json(&job->runs[i], &detailed));
        else if (i < MAX_RUNS)
            put_item(&list, run_to_json(&job->runs[i], &brief));
        else
            omitted_cpu_s += job->runs[i].cpu_s;
    }
    put_count(&omitted, "count", job->run_count - json_array_size(list.json));
    put_figure(&omitted, "cpu_s", omitted_cpu_s);
    put_json(object, "runs", list.json);
    put_json(object, "runs_omitted", omitted.json);
}

struct ranked_finding {
    const struct run *run;
    const struct finding *finding;
};

/* Each run's findings lie in their order, and so do the runs. */
static int order_findings(const void *left, const void *right)
{
    const struct ranked_finding *a = left;
    const struct ranked_finding *b = right;

    return ORDER(b->finding->saving_gpu_s, a->finding->saving_gpu_s) ?: ORDER(b->finding->saving_core_s, a->finding->saving_core_s) ?: ORDER(a->run, b->run) ?: ORDER(a->finding, b->finding);
}

static json_t *findings_to_json(const struct job *job)
{
    VECTOR(struct ranked_finding) all = {0};
    struct fields list = {json_array()};

    for (const struct run *run = job->runs; run < job->runs + lesser(job->run_count, MAX_RUNS);
         run++) {
        for (size_t i = 0; i < run->finding_count; i++) {
            if (vector_push(&all, (struct ranked_finding){run, &run->findings[i]}) < 0)
                put_item(&list, NULL);
        }
    }
    vector_sort(&all, order_findings);
    for (size_t i = 0; i < lesser(all.count, MAX_FINDINGS); i++) {
        struct fields fields = {json_object()};

        put_run_number(&fields, "run", job, all.items[i].run);
        put_finding(&fields, all.items[i].finding);
        put_item(&list, fields.json);
    }
    vector_release(&all);
    return list.json;
}

static json_t *steps_to_json(const struct job *job)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < job->step_count; i++) {
        const struct step_row *step = &job->steps[i];
        struct fields fields = {json_object()};
        char name[STEP_NAME_SIZE];

        put_count(&fields, "id", step->id);
        put_text(&fields, "name", step_format(step->id, name));
        put_count(&fields, "nodes", step->nodes);
        put_count(&fields, "nodes_reported", step->nodes_reported);
        put_count(&fields, "nodes_final", step->nodes_final);
        put_figure(&fields, "start", seconds_of(step->start_us));
        put_figure(&fields, "elapsed_s", seconds_of(step->end_us - step->start_us));
        put_amount(&fields, "cores", step->cpus);
        put_figure(&fields, "cpu_s", step->cpu_s);
        put_figure(&fields, "share_pct",
                   share_of(step->cpu_s, fmax(job->allocated_core_s, job->cpu_s)));
        put_run_number(&fields, "run", job, step->largest);
        put_ending(&fields, step->ending);
        put_item(&list, fields.json);
    }
    return list.json;
}

static void put_unsampled(struct fields *object, const struct job *job)
{
    struct fields list = {json_array()};
    size_t count = job->unsampled_count < MAX_UNSAMPLED ? job->unsampled_count : MAX_UNSAMPLED;

    for (size_t i = 0; i < count; i++) {
        const struct unsampled_row *row = &job->unsampled[i];
        struct fields fields = {json_object()};

        put_text(&fields, "program", row->program);
        put_text(&fields, "reason", outside_reason_name(row->reason));
        put_text(&fields, "cure", outside_cure(row->refusal));
        put_count(&fields, "processes", row->processes);
        put_figure(&fields, "cpu_s", row->cpu_s);
        put_item(&list, fields.json);
    }
    put_json(object, "not_sampled", list.json);
    put_count(object, "not_sampled_omitted", job->unsampled_count - count);
}

static json_t *other_to_json(const struct job *job)
{
    struct fields fields = {json_object()};

    put_count(&fields, "processes", job->other_processes);
    put_figure(&fields, "cpu_s", job->other_cpu_s);
    put_figure(&fields, "unseen_cpu_s", job->unseen_cpu_s);
    return fields.json;
}

static json_t *job_quality_to_json(const struct job *job)
{
    struct fields fields = {json_object()};

    put_figure(&fields, "overhead_cpu_s", job->overhead_cpu_s);
    put_figure(&fields, "overhead_pct", job->overhead_pct);
    put_count(&fields, "ranks_missing", job->ranks_missing);
    put_count(&fields, "profiles_unreadable", job->profiles_unreadable);
    put_count(&fields, "profiles_failed", job->profiles_failed);
    put_text(&fields, "problem", job->problem);
    put_text(&fields, "problem_node", job->problem_node);
    put_count(&fields, "processes_lost", job->processes_lost);
    put_count(&fields, "collector_restarts", job->collector_restarts);
    return fields.json;
}

json_t *report_to_json(const struct job *job, const char *url, struct error *err)
{
    struct fields fields = {json_object()};

    put_count(&fields, "format", REPORT_FORMAT);
    put_json(&fields, "job", job_to_json(job));
    put_text(&fields, "url", url);
    put_json(&fields, "complete", json_boolean(job->complete));
    put_json(&fields, "healthy", json_boolean(job->healthy));
    put_json(&fields, "findings", findings_to_json(job));
    put_runs(&fields, job);
    put_json(&fields, "steps", steps_to_json(job));
    put_json(&fields, "other", other_to_json(job));
    put_unsampled(&fields, job);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (sections[id]->job_to_json)
            sections[id]->job_to_json(&fields, job);
    }
    put_json(&fields, "quality", job_quality_to_json(job));
    if (fields.json && report_derive(fields.json) == 0)
        return fields.json;
    json_decref(fields.json);
    error_set(err, "out of memory for a job's report");
    return NULL;
}
