#include "analysis/export/export.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/analysis.h"
#include "analysis/core/decode.h"
#include "analysis/export/gpu_view.h"
#include "analysis/sections/kernels/kernels.h"
#include "common/base/bounds.h"
#include "common/base/order.h"
#include "common/base/vector.h"
#include "common/format/metrics.h"

#define OUT_OF_MEMORY "out of memory for an export"

struct member {
    const struct rank_row *row;
    const char *program;
};

struct exporter {
    const struct export_format *format;
    const struct buffer *uploads;
    struct analysis *analysis;
    const struct job *job;
    struct catalog *catalog;
    VECTOR(struct member) members; /* by step and node */
    void *writer;
    bool has_kernels; /* a chosen run */
    bool of_gpu;
};

size_t export_frames(const struct exported_thread *thread, uint32_t call,
                     uint32_t frames[LIMIT_STACK_DEPTH + 1])
{
    size_t depth = 0;

    for (; call; call = thread->profile->call_parent[call - 1]) {
        if (!thread->functions[thread->calls[call].function].ours)
            frames[depth++] = call;
    }
    return depth;
}

static int visit_uploads(struct exporter *exporter,
                         int (*visit)(struct exporter *, const Upload *, struct error *),
                         struct error *err)
{
    const char *at = exporter->uploads->data;
    size_t left = exporter->uploads->size;
    int result = 0;

    while (result == 0 && left > 0) {
        uint32_t length = UINT32_MAX;
        Upload *upload;

        if (left >= sizeof length)
            memcpy(&length, at, sizeof length);
        if (sizeof length + le32toh(length) > left)
            return error_set(err, "the job's profiles are cut short");
        upload = upload_decode(at + sizeof length, le32toh(length), err);
        result = upload ? visit(exporter, upload, err) : -1;
        upload_destroy(upload);
        at += sizeof length + le32toh(length);
        left -= sizeof length + le32toh(length);
    }
    return result;
}

static int analyse_upload(struct exporter *exporter, const Upload *upload, struct error *err)
{
    return analysis_add_upload(exporter->analysis, upload, err);
}

static int analyse(struct exporter *exporter, const struct rules *rules, const uint32_t *step,
                   struct error *err)
{
    if (!(exporter->analysis = analysis_create(rules, err)))
        return -1;
    if (step)
        analysis_restrict_to_step(exporter->analysis, *step);
    if (visit_uploads(exporter, analyse_upload, err) < 0
        || !(exporter->job = analysis_finish(exporter->analysis, err)))
        return -1;
    exporter->catalog = catalog_create(rules);
    return exporter->catalog ? 0 : error_set(err, OUT_OF_MEMORY);
}

struct exporter *exporter_create(const struct buffer *uploads, const struct rules *rules,
                                 const uint32_t *step, struct error *err)
{
    struct exporter *exporter = calloc(1, sizeof *exporter);

    if (!exporter) {
        error_set(err, OUT_OF_MEMORY);
        return NULL;
    }
    exporter->uploads = uploads;
    if (analyse(exporter, rules, step, err) == 0)
        return exporter;
    exporter_destroy(exporter);
    return NULL;
}

void exporter_destroy(struct exporter *exporter)
{
    if (!exporter)
        return;
    vector_release(&exporter->members);
    catalog_destroy(exporter->catalog);
    analysis_destroy(exporter->analysis);
    free(exporter);
}

const struct job *exporter_job(const struct exporter *exporter)
{
    return exporter->job;
}

static int order_members(const void *left, const void *right)
{
    const struct rank_row *a = ((const struct member *)left)->row;
    const struct rank_row *b = ((const struct member *)right)->row;

    return ORDER(a->step_id, b->step_id) ?: strcmp(a->node, b->node);
}

int exporter_choose(struct exporter *exporter, uint32_t number, const uint32_t *rank,
                    struct error *err)
{
    const struct job *job = exporter->job;

    if (number > job->run_count || job->run_count == 0)
        return error_set(err, "there is no run %u: the report has %zu", number ? number : 1,
                         job->run_count);
    exporter->members.count = 0;
    exporter->has_kernels = exporter->of_gpu = false;
    for (size_t i = number ? number - 1 : 0; i < (number ? number : job->run_count); i++) {
        exporter->has_kernels |= kernels_of(&job->runs[i])->count > 0;
        for (size_t k = 0; k < job->runs[i].ranks_reported; k++) {
            struct member member = {&job->runs[i].rank_rows[k], job->runs[i].program};

            if (rank && member.row->rank != *rank)
                continue;
            if (vector_push(&exporter->members, member) < 0)
                return error_set(err, OUT_OF_MEMORY);
        }
    }
    if (exporter->members.count == 0)
        return error_set(err, "there is no profile of rank %u", rank ? *rank : 0);
    vector_sort(&exporter->members, order_members);
    return 0;
}

int exporter_choose_gpu(struct exporter *exporter, struct error *err)
{
    exporter->of_gpu = true;
    return exporter->has_kernels ? 0
                                 : error_set(err, "no kernel was timed: that takes --profile=gpu");
}

static int export_thread(struct exporter *exporter, const ProfileThread *from,
                         struct exported_thread thread, struct error *err)
{
    struct exported_stack *stacks = calloc(from->n_call_step + 1, sizeof *stacks);
    uint64_t own_us = excess(from->wall_us, from->core_wait_known ? from->core_wait_us : 0);
    struct exported_stack rest = {0, from->cpu_us, thread.thread == 0 ? own_us : from->cpu_us};
    int result = 0;

    if (!stacks)
        return error_set(err, OUT_OF_MEMORY);
    for_each_sample(sample, from) {
        uint64_t cpu_us = sample.values[METRIC_CPU];
        uint64_t time_us = thread.thread == 0 ? sample_wall_us(&sample) : cpu_us;

        if (time_us > 0)
            stacks[thread.stack_count++] = (struct exported_stack){sample.call, cpu_us, time_us};
        rest.cpu_us = excess(rest.cpu_us, cpu_us);
        rest.time_us = excess(rest.time_us, time_us);
    }
    if (rest.time_us > 0)
        stacks[thread.stack_count++] = rest;
    thread.stacks = stacks;
    thread.core_wait_known = from->core_wait_known;
    if (thread.stack_count > 0)
        result = exporter->format->add_thread(exporter->writer, &thread, err);
    free(stacks);
    return result;
}

/* Frees `calls`, which are NULL for lack of memory. */
static int export_node(struct exporter *exporter, const NodeProfile *profile,
                       struct charged_call *calls, const struct member *first, struct error *err)
{
    const struct member *end = exporter->members.items + exporter->members.count;
    struct exported_thread thread = {.profile = profile,
                                     .calls = calls,
                                     .functions = catalog_functions(exporter->catalog),
                                     .function_count = catalog_function_count(exporter->catalog)};
    int result = calls && !catalog_failed(exporter->catalog) ? 0 : error_set(err, OUT_OF_MEMORY);

    if (result == 0 && exporter->format->add_node)
        result = exporter->format->add_node(exporter->writer, &thread, err);
    for (const struct member *member = first;
         result == 0 && member < end && order_members(member, first) == 0; member++) {
        const ProfileProcess *process = member->row->process < profile->n_processes
                                            ? profile->processes[member->row->process]
                                            : NULL;

        thread.program = member->program;
        thread.timeline = process ? process->timeline : NULL;
        thread.rank = member->row->rank;
        for (thread.thread = 0; result == 0 && process && thread.thread < process->n_threads;
             thread.thread++)
            result = export_thread(exporter, process->threads[thread.thread], thread, err);
    }
    free(calls);
    return result;
}

static int export_profile(struct exporter *exporter, const NodeProfile *profile,
                          const struct member *first, struct error *err)
{
    struct arena arena = {0};
    NodeProfile view;
    int result;

    if (!exporter->of_gpu)
        return export_node(exporter, profile, charge_calls(profile, exporter->catalog), first, err);
    result = export_node(exporter, &view, gpu_view_make(&view, profile, exporter->catalog, &arena),
                         first, err);
    arena_release(&arena);
    return result;
}

static int export_upload(struct exporter *exporter, const Upload *upload, struct error *err)
{
    const struct member *members = exporter->members.items;
    struct member key = {&(struct rank_row){.step_id = upload->step_id, .node = upload->node},
                         NULL};
    const struct member *first =
        bsearch(&key, members, exporter->members.count, sizeof key, order_members);
    NodeProfile *profile;
    int result;

    if (!first)
        return 0;
    while (first > members && order_members(first - 1, &key) == 0)
        first--;
    profile = profile_decode(upload->profile.data, upload->profile.len, err);
    result = profile ? export_profile(exporter, profile, first, err) : -1;
    profile_destroy(profile);
    return result;
}

int exporter_visit(struct exporter *exporter, const struct export_format *format, void *writer,
                   struct error *err)
{
    exporter->format = format;
    exporter->writer = writer;
    return visit_uploads(exporter, export_upload, err);
}

int exporter_write(struct exporter *exporter, const struct export_format *format,
                   const char *folder, FILE *out, struct error *err)
{
    void *writer = format->begin(exporter->job, folder, out, err);
    int result;

    if (!writer)
        return -1;
    result = exporter_visit(exporter, format, writer, err);
    return result | format->end(writer, result == 0 ? err : NULL);
}
