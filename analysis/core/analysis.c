#include "analysis/core/analysis.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "analysis/core/section.h"

struct analysis *analysis_create(const struct rules *rules, struct error *err)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);

    if (analysis && (analysis->catalog = catalog_create(rules))) {
        analysis->rules = rules;
        return analysis;
    }
    analysis_destroy(analysis);
    error_set(err, ANALYSIS_OUT_OF_MEMORY);
    return NULL;
}

void analysis_destroy(struct analysis *analysis)
{
    if (!analysis)
        return;
    catalog_destroy(analysis->catalog);
    arena_release(&analysis->arena);
    vector_release(&analysis->added);
    vector_release(&analysis->scratch);
    free(analysis);
}

uint32_t *analysis_scratch(struct analysis *analysis)
{
    while (analysis->scratch.count < catalog_function_count(analysis->catalog)) {
        if (vector_push(&analysis->scratch, 0) < 0)
            return NULL;
    }
    return analysis->scratch.items;
}

void analysis_restrict_to_step(struct analysis *analysis, uint32_t step_id)
{
    analysis->job.one_step = true;
    analysis->only_step = step_id;
}

static bool is_wanted(const struct analysis *analysis, const Upload *upload)
{
    return !analysis->job.one_step || upload->step_id == analysis->only_step;
}

int analysis_add(struct analysis *analysis, const Upload *upload, const NodeProfile *profile,
                 struct error *err)
{
    if (is_wanted(analysis, upload) && digest_upload(analysis, upload, profile) < 0)
        return error_set(err, ANALYSIS_OUT_OF_MEMORY);
    return 0;
}

int analysis_add_upload(struct analysis *analysis, const Upload *upload, struct error *err)
{
    NodeProfile *profile;
    int result;

    if (!is_wanted(analysis, upload))
        return 0;
    profile = profile_decode(upload->profile.data, upload->profile.len, NULL);
    if (!profile && errno != EBADMSG)
        return error_set(err, ANALYSIS_OUT_OF_MEMORY);
    result = analysis_add(analysis, upload, profile, err);
    profile_destroy(profile);
    return result;
}

/* The latest restart first, and for each step and node the latest snapshot. */
static int order_snapshots(const void *left, const void *right)
{
    const Upload *a = &(*(struct node_record *const *)left)->upload;
    const Upload *b = &(*(struct node_record *const *)right)->upload;

    return ORDER(b->restart_count, a->restart_count)
               ?: ORDER(a->step_id, b->step_id)
               ?: strcmp(a->node, b->node) ?: ORDER(b->sequence, a->sequence);
}

static bool is_superseded(const Upload *upload, const Upload *last_kept)
{
    return upload->restart_count != last_kept->restart_count
           || (upload->step_id == last_kept->step_id && upload->node == last_kept->node);
}

static void keep_latest_snapshots(struct analysis *analysis)
{
    struct node_record **nodes = analysis->added.items;
    size_t added = analysis->added.count;
    size_t kept = 0;

    vector_sort(&analysis->added, order_snapshots);
    for (size_t i = 0; i < added; i++) {
        if (kept == 0 || !is_superseded(&nodes[i]->upload, &nodes[kept - 1]->upload))
            nodes[kept++] = nodes[i];
    }
    analysis->nodes = nodes;
    analysis->node_count = kept;
}

static int list_processes(struct analysis *analysis)
{
    size_t count = 0;

    for (size_t i = 0; i < analysis->node_count; i++)
        count += analysis->nodes[i]->process_count;
    analysis->processes = arena_array(&analysis->arena, count, sizeof(struct process_record *));
    if (!analysis->processes)
        return -1;
    for (size_t i = 0; i < analysis->node_count; i++) {
        for (size_t k = 0; k < analysis->nodes[i]->process_count; k++)
            analysis->processes[analysis->process_count++] = &analysis->nodes[i]->processes[k];
    }
    return 0;
}

static int prepare_sections(struct analysis *analysis)
{
    analysis->job.sections = analysis->prepared;
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (sections[id]->prepare && sections[id]->prepare(analysis) < 0)
            return -1;
    }
    return 0;
}

static void finish_sections(struct job *job)
{
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        for (size_t i = 0; sections[id]->finish && i < job->run_count; i++)
            sections[id]->finish(&job->runs[i]);
    }
}

static int run_stages(struct analysis *analysis)
{
    if (clocks_align(analysis) < 0 || list_processes(analysis) < 0 || prepare_sections(analysis) < 0
        || grouping_form_runs(analysis) < 0 || summary_of_job(analysis) < 0)
        return -1;
    finish_sections(&analysis->job);
    return findings_raise(analysis);
}

const struct job *analysis_finish(struct analysis *analysis, struct error *err)
{
    if (analysis->added.count == 0) {
        error_set(err, "there is no profile of this %s", analysis->job.one_step ? "step" : "job");
        return NULL;
    }
    keep_latest_snapshots(analysis);
    if (run_stages(analysis) < 0) {
        error_set(err, ANALYSIS_OUT_OF_MEMORY);
        return NULL;
    }
    return &analysis->job;
}
