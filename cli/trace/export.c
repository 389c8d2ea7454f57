#include "cli/trace/export.h"

#include <dirent.h>
#include <unistd.h>

#include "analysis/core/records.h"
#include "analysis/report/page.h"
#include "analysis/sections/trace/trace.h"
#include "cli/cli.h"
#include "cli/job/local.h"
#include "cli/job/uploads.h"
#include "cli/output.h"
#include "cli/trace/lookup.h"
#include "cli/trace/read.h"
#include "common/base/clock.h"
#include "common/base/progress.h"
#include "common/format/trace_file.h"

/* A smaller correction is not worth a word. */
#define NOTABLE_SHIFT_NS NS_PER_US

struct sources {
    VECTOR(struct trace_source) list;
    struct lookup by_id;
    struct uploads uploads; /* which the list may point into */
    char run_folder[PATH_MAX + sizeof "/" RUN_FOLDER_TRACE];
};

static struct trace_source *find_source(struct sources *sources, struct trace_source source)
{
    uint32_t index = lookup_get(&sources->by_id, source.id);

    if (index == NO_INDEX) {
        index = (uint32_t)sources->list.count;
        if (vector_push(&sources->list, source) < 0
            || lookup_put(&sources->by_id, source.id, index) < 0)
            return NULL;
    }
    return &sources->list.items[index];
}

static int add_run(struct sources *sources, const struct run *run)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct traced_node *files = trace_files_of(run->processes[i]);
        struct trace_source *source;

        if (!files)
            continue;
        source = find_source(sources, (struct trace_source){.folder = *sources->run_folder
                                                                          ? sources->run_folder
                                                                          : files->folder,
                                                            .id = files->id,
                                                            .least_bytes = files->bytes});
        if (!source || vector_push(&source->processes, run->rank_rows[i].process + 1) < 0)
            return -1;
    }
    return 0;
}

/* The folder of a `siteprof run` may have been moved, with its trace. */
static int find_by_profile(struct sources *sources, const struct subject *subject, int kind,
                           struct error *err)
{
    const struct job *job;

    if (uploads_open(&sources->uploads, subject, kind, err) < 0
        || exporter_choose(sources->uploads.exporter, subject->run, NULL, err) < 0)
        return -1;
    if (kind == SUBJECT_FOLDER)
        snprintf(sources->run_folder, sizeof sources->run_folder, "%s/" RUN_FOLDER_TRACE,
                 subject->name);
    job = exporter_job(sources->uploads.exporter);
    for (size_t i = 0; i < job->run_count; i++) {
        if ((!subject->run || subject->run == i + 1) && add_run(sources, &job->runs[i]) < 0)
            return error_set(err, TRACE_NO_MEMORY);
    }
    if (sources->list.count > 0)
        return 0;
    return error_set(err,
                     "%s has no trace: that needs --profile=trace or full,trace, and a folder "
                     "that can be written",
                     subject->name);
}

/* Takes the files of a folder that is the trace's own. Another has none. */
static int find_in_folder(struct sources *sources, const struct subject *subject)
{
    DIR *folder = opendir(subject->name);
    const struct dirent *entry;
    int result = 0;

    while (folder && result == 0 && (entry = readdir(folder))) {
        struct trace_source source = {.folder = subject->name, .step = subject_step(subject)};

        if (trace_file_id(entry->d_name, &source.id) && !find_source(sources, source))
            result = -1;
    }
    if (folder)
        closedir(folder);
    return result;
}

static void release_sources(struct sources *sources)
{
    for (size_t i = 0; i < sources->list.count; i++)
        vector_release(&sources->list.items[i].processes);
    vector_release(&sources->list);
    lookup_release(&sources->by_id);
    uploads_close(&sources->uploads);
}

static int load(struct trace *trace, const struct sources *sources, struct error *err)
{
    for (size_t i = 0; i < sources->list.count; i++) {
        if (trace_read(trace, &sources->list.items[i], err) < 0)
            return -1;
    }
    if (trace_finish(trace) < 0)
        return error_set(err, TRACE_NO_MEMORY);
    return trace->processes.count > 0 ? 0 : error_set(err, "the trace has no events to export");
}

static int write_trace(const struct trace *trace, const struct trace_format *format,
                       const char *path, struct error *err)
{
    const char *file = format->to_folder ? NULL : path;
    FILE *out = output_open(file, err);

    return out ? output_close(out, file, format->write(trace, path, out, err), err) : -1;
}

static void tell_of_gaps(const struct trace *trace)
{
    uint64_t unmatched = trace->messages_sent - trace->messages_matched;

    if (trace->files_cut_short > 0)
        cli_fail("%s cut short; what was whole is exported",
                 trace->files_cut_short == 1 ? "a file of the trace is" : "files of the trace are");
    if (unmatched > 0)
        cli_fail("left out %s of %llu, whose receives the trace lacks or cannot tell",
                 phrase_count((long long)unmatched, "message").text,
                 (unsigned long long)trace->messages_sent);
    if (trace->greatest_shift_ns >= NOTABLE_SHIFT_NS)
        cli_fail("the nodes' clocks differed, so times were moved by up to %.6f s",
                 (double)trace->greatest_shift_ns / NS_PER_S);
}

static int convert(const struct sources *sources, const struct trace_format *format,
                   const char *output, struct error *err)
{
    struct rules *rules = local_load_rules(err);
    struct trace trace = {0};
    int result = -1;

    progress_show("reading the trace");
    if (rules)
        result = trace_init(&trace, rules) < 0 ? error_set(err, TRACE_NO_MEMORY)
                                               : load(&trace, sources, err);
    progress_hide();
    if (result == 0)
        result = write_trace(&trace, format, output, err);
    if (result == 0)
        tell_of_gaps(&trace);
    trace_release(&trace);
    rules_destroy(rules);
    return result;
}

/* Returns KEEP_GOING or an exit status. */
static int find_sources(struct sources *sources, const struct command_line *line,
                        const struct subject *subject)
{
    struct error err;
    int kind;

    if (find_in_folder(sources, subject) < 0)
        return cli_fail(TRACE_NO_MEMORY);
    if (sources->list.count > 0 && subject->run)
        return command_refuse(line, "--run needs a job id, or the folder of a `siteprof run`");
    if (sources->list.count > 0)
        return KEEP_GOING;
    kind = subject_kind(subject);
    if (kind < 0)
        return EXIT_FAILURE;
    return find_by_profile(sources, subject, kind, &err) < 0 ? cli_fail("%s", err.text)
                                                             : KEEP_GOING;
}

int trace_export(const struct command_line *line, const struct subject *subject,
                 const struct trace_format *format, const char *output)
{
    struct sources sources = {0};
    struct error err;
    int status;

    if (format->unavailable)
        return cli_fail("%s", format->unavailable);
    if (!output && (format->to_folder || isatty(STDOUT_FILENO)))
        return command_refuse(line, "name a %s with -o PATH",
                              format->to_folder ? "folder" : "file");
    status = find_sources(&sources, line, subject);
    if (status == KEEP_GOING && convert(&sources, format, output, &err) < 0)
        status = cli_fail("%s", err.text);
    release_sources(&sources);
    return status == KEEP_GOING ? cli_finish_output() : status;
}
