/* `siteprof export`: a job's stacks in other tools' formats. */
#include "cli/export.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/report.h"
#include "common/analysis/analysis.h"
#include "common/clock.h"
#include "common/config.h"
#include "common/order.h"
#include "common/profile.h"

static const char help[] =
    "Usage: siteprof export JOBID|DIR --format FORMAT [-o PATH] [--run N] [--step STEP]\n\n"
    "Writes a job's profile for another tool.\n\n"
    "  --format pprof   every stack, labelled with its program, rank and thread\n"
    "  --format folded  a line for each stack, with its microseconds, for flame graphs\n"
    "  --format tau     profile.RANK.0.THREAD files of the largest run, for ParaProf\n"
    "  -o, --output PATH  the file, by default stdout; for tau, the folder\n" REPORT_SUBJECT_HELP
    "\nExamples:\n"
    "  siteprof export 12345 --format pprof -o job.pb.gz\n"
    "  siteprof export 12345 --format folded | flamegraph.pl >job.svg\n";

static const struct export_format *const formats[] = {&export_pprof, &export_folded, &export_tau};

struct member {
    const struct rank_row *row;
    const char *program;
};

struct export
{
    const struct export_format *format;
    struct buffer uploads; /* each a 4-byte little-endian length and an Upload */
    struct rules *rules;
    struct analysis *analysis;
    const struct job *job;
    struct catalog *catalog;
    struct buffer members; /* of struct member, by step and node */
    void *writer;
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

static int read_folder(const char *folder, struct buffer *uploads, struct error *err)
{
    char path[PATH_MAX];
    uint32_t length = 0;

    snprintf(path, sizeof path, "%s/" RUN_FOLDER_UPLOAD, folder);
    if (buffer_append(uploads, &length, sizeof length) < 0)
        return error_set(err, "out of memory for a profile");
    if (buffer_read_file(uploads, path, LIMIT_UPLOAD_BYTES, err) < 0)
        return -1;
    length = htole32((uint32_t)(uploads->size - sizeof length));
    memcpy(uploads->data, &length, sizeof length);
    return 0;
}

static int fetch_uploads(const struct report_request *request, struct buffer *uploads,
                         struct error *err)
{
    struct reply reply = {0};
    struct api api;
    int result = report_open_route(request, "profiles", &api, err);

    if (result == 0)
        result = client_request(api.client, api.target.data, NULL, deadline_in(API_PATIENCE_MS),
                                &reply, err);
    api_close(&api);
    *uploads = reply.body;
    return result;
}

static int visit_uploads(struct export *export,
                         int (*visit)(struct export *, const Upload *, struct error *),
                         struct error *err)
{
    const char *at = export->uploads.data;
    size_t left = export->uploads.size;
    int result = 0;

    while (result == 0 && left > 0) {
        uint32_t length = UINT32_MAX;
        Upload *upload;

        if (left >= sizeof length)
            memcpy(&length, at, sizeof length);
        if (sizeof length + le32toh(length) > left)
            return error_set(err, "the job's profiles are cut short");
        upload = upload_decode(at + sizeof length, le32toh(length), err);
        result = upload ? visit(export, upload, err) : -1;
        upload_destroy(upload);
        at += sizeof length + le32toh(length);
        left -= sizeof length + le32toh(length);
    }
    return result;
}

static int analyse_upload(struct export *export, const Upload *upload, struct error *err)
{
    return analysis_add_upload(export->analysis, upload, err);
}

static int analyse(struct export *export, const struct report_request *request, struct error *err)
{
    struct config *config = config_load_or_defaults(err);

    export->rules = config ? rules_load(config->rules_file, err) : NULL;
    config_destroy(config);
    if (!export->rules || !(export->analysis = analysis_create(export->rules, err)))
        return -1;
    if (request->one_step)
        analysis_restrict_to_step(export->analysis, request->step);
    if (visit_uploads(export, analyse_upload, err) < 0
        || !(export->job = analysis_finish(export->analysis, err)))
        return -1;
    export->catalog = catalog_create(export->rules);
    return export->catalog ? 0 : error_set(err, "out of memory for an export");
}

static int order_members(const void *left, const void *right)
{
    const struct rank_row *a = ((const struct member *)left)->row;
    const struct rank_row *b = ((const struct member *)right)->row;

    return ORDER(a->step_id, b->step_id) ?: strcmp(a->node, b->node);
}

static int choose_members(struct export *export, uint32_t number, struct error *err)
{
    const struct job *job = export->job;

    if (number > job->run_count || job->run_count == 0)
        return error_set(err, "there is no run %u: the report has %zu", number ? number : 1,
                         job->run_count);
    for (size_t i = number ? number - 1 : 0; i < (number ? number : job->run_count); i++) {
        for (size_t k = 0; k < job->runs[i].ranks_reported; k++) {
            struct member member = {&job->runs[i].rank_rows[k], job->runs[i].program};

            if (buffer_append(&export->members, &member, sizeof member) < 0)
                return error_set(err, "out of memory for an export");
        }
    }
    if (export->members.data)
        qsort(export->members.data, export->members.size / sizeof(struct member),
              sizeof(struct member), order_members);
    return 0;
}

static uint64_t left_of(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

static int export_thread(struct export *export, const ProfileThread *from,
                         struct exported_thread thread, struct error *err)
{
    struct exported_stack *stacks = calloc(from->n_call_step + 1, sizeof *stacks);
    uint64_t own_us = left_of(from->wall_us, from->core_wait_known ? from->core_wait_us : 0);
    struct exported_stack rest = {0, from->cpu_us, thread.thread == 0 ? own_us : from->cpu_us};
    uint32_t call = 0;
    int result = 0;

    if (!stacks)
        return error_set(err, "out of memory for an export");
    for (size_t i = 0; i < from->n_call_step; i++) {
        uint64_t time_us =
            from->call_cpu_us[i] + (thread.thread == 0 ? from->call_blocked_us[i] : 0);

        call += from->call_step[i];
        if (time_us > 0)
            stacks[thread.stack_count++] =
                (struct exported_stack){call, from->call_cpu_us[i], time_us};
        rest.cpu_us = left_of(rest.cpu_us, from->call_cpu_us[i]);
        rest.time_us = left_of(rest.time_us, time_us);
    }
    if (rest.time_us > 0)
        stacks[thread.stack_count++] = rest;
    thread.stacks = stacks;
    if (thread.stack_count > 0)
        result = export->format->add_thread(export->writer, &thread, err);
    free(stacks);
    return result;
}

static int export_node(struct export *export, const NodeProfile *profile,
                       const struct member *first, struct error *err)
{
    const struct member *end = (const struct member *)(export->members.data + export->members.size);
    struct charged_call *calls = charge_calls(profile, export->catalog);
    struct exported_thread thread = {.profile = profile,
                                     .calls = calls,
                                     .functions = catalog_functions(export->catalog),
                                     .function_count = catalog_function_count(export->catalog)};
    int result = calls && !catalog_failed(export->catalog)
                     ? 0
                     : error_set(err, "out of memory for an export");

    if (result == 0 && export->format->add_node)
        result = export->format->add_node(export->writer, &thread, err);
    for (const struct member *member = first;
         result == 0 && member < end && order_members(member, first) == 0; member++) {
        const ProfileProcess *process = member->row->process < profile->n_processes
                                            ? profile->processes[member->row->process]
                                            : NULL;

        thread.program = member->program;
        thread.rank = member->row->rank;
        for (thread.thread = 0; result == 0 && process && thread.thread < process->n_threads;
             thread.thread++)
            result = export_thread(export, process->threads[thread.thread], thread, err);
    }
    free(calls);
    return result;
}

static int export_upload(struct export *export, const Upload *upload, struct error *err)
{
    const struct member *members = (const struct member *)export->members.data;
    struct member key = {&(struct rank_row){.step_id = upload->step_id, .node = upload->node},
                         NULL};
    const struct member *first =
        bsearch(&key, members, export->members.size / sizeof key, sizeof key, order_members);
    NodeProfile *profile;
    int result;

    if (!first)
        return 0;
    while (first > members && order_members(first - 1, &key) == 0)
        first--;
    profile = profile_decode(upload->profile.data, upload->profile.len, err);
    result = profile ? export_node(export, profile, first, err) : -1;
    profile_destroy(profile);
    return result;
}

static int write_export(struct export *export, const char *path, struct error *err)
{
    bool to_file = path && !export->format->one_run;
    FILE *out = to_file ? fopen(path, "we") : stdout;
    int result = -1;

    if (!out)
        return error_set(err, "cannot write %s (%s)", path, strerror(errno));
    export->writer = export->format->begin(export->job, path, out, err);
    if (export->writer) {
        result = visit_uploads(export, export_upload, err);
        result |= export->format->end(export->writer, result == 0 ? err : NULL);
    }
    if (to_file && (ferror(out) | fclose(out)) && result == 0)
        result = error_set(err, "cannot write %s (%s)", path, strerror(errno));
    return result;
}

static int run_export(const struct report_request *request, const struct export_format *format,
                      int kind)
{
    struct export export = {.format = format};
    struct error err;
    int result = kind == REPORT_OF_FOLDER ? read_folder(request->subject, &export.uploads, &err)
                                          : fetch_uploads(request, &export.uploads, &err);

    if (result < 0 || analyse(&export, request, &err) < 0
        || choose_members(&export, request->run ? request->run : format->one_run, &err) < 0
        || write_export(&export, request->output, &err) < 0)
        result = -1;
    buffer_release(&export.members);
    catalog_destroy(export.catalog);
    analysis_destroy(export.analysis);
    rules_destroy(export.rules);
    buffer_release(&export.uploads);
    return result < 0 ? cli_fail("%s", err.text) : cli_finish_output();
}

int command_export(int argc, char **argv)
{
    static const struct option options[] = {REPORT_SUBJECT_OPTIONS,
                                            {"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {0}};
    struct report_request request = {.command = "export", .help = help, .format = ""};
    int status = report_parse_arguments(argc, argv, options, &request);
    const struct export_format *format = NULL;
    int kind;

    if (status != KEEP_GOING)
        return status;
    for (size_t i = 0; i < sizeof formats / sizeof(struct export_format *); i++)
        format = strcmp(request.format, formats[i]->name) == 0 ? formats[i] : format;
    if (!format)
        return cli_refuse("export", "choose --format pprof, folded or tau");
    if (!request.output && (format->one_run || (format == &export_pprof && isatty(STDOUT_FILENO))))
        return cli_refuse("export", "name a %s with -o PATH", format->one_run ? "folder" : "file");
    kind = report_kind_of_subject(&request);
    return kind < 0 ? EXIT_FAILURE : run_export(&request, format, kind);
}
