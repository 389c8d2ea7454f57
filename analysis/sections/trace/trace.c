#include "analysis/sections/trace/trace.h"

#include <errno.h>

#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "analysis/report/page.h"
#include "common/base/bounds.h"
#include "common/base/text.h"
#include "common/format/extension.h"

/* Far beyond any real one, and small enough for a job's to be added up. */
#define COUNT_MAX (1ULL << 42)

struct trace_counts {
    uint64_t samples;
    uint64_t samples_dropped;
    uint64_t mpi_calls;
    uint64_t mpi_calls_dropped;
    uint64_t messages;
};

/* Only a process that was traced has one, so other modes pay a pointer for each node. */
struct process_trace {
    struct traced_node *files;
    struct trace_counts counts;
};

struct run_trace {
    struct traced_node all; /* its nodes' together; it has no folder if there are none */
    struct trace_counts counts;
    uint32_t job_id;
};

static struct process_trace **place_of(const struct process_record *process)
{
    return process_data(process, SECTION_TRACE);
}

const struct traced_node *trace_files_of(const struct process_record *process)
{
    const struct process_trace *trace = *place_of(process);

    return trace && (trace->counts.samples || trace->counts.mpi_calls) ? trace->files : NULL;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProtobufCMessage *process = &digestion->process->base;
    ProfileTraceCounts *message;
    struct process_trace *trace;

    if (!extension_is_present(process, &profile_trace_counts__descriptor))
        return 0;
    message = extension_unpack(process, &profile_trace_counts__descriptor);
    if (!message)
        return errno == EBADMSG ? 0 : -1;
    trace = *place_of(digestion->record) = arena_array(&analysis->arena, 1, sizeof *trace);
    if (trace)
        trace->counts = (struct trace_counts){
            .samples = lesser(message->samples, COUNT_MAX),
            .samples_dropped = lesser(message->samples_dropped, COUNT_MAX),
            .mpi_calls = lesser(message->mpi_calls, COUNT_MAX),
            .mpi_calls_dropped = lesser(message->mpi_calls_dropped, COUNT_MAX),
            .messages = lesser(message->messages, COUNT_MAX),
        };
    extension_destroy(message);
    return trace ? 0 : -1;
}

static int digest_node(struct analysis *analysis, const struct node_digestion *digestion)
{
    const ProtobufCMessage *profile = &digestion->profile->base;
    const struct node_record *node = digestion->node;
    ProfileTraceFiles *message;
    struct traced_node *files;

    if (!extension_is_present(profile, &profile_trace_files__descriptor))
        return 0;
    message = extension_unpack(profile, &profile_trace_files__descriptor);
    if (!message)
        return errno == EBADMSG ? 0 : -1;
    files = arena_array(&analysis->arena, 1, sizeof *files);
    if (files)
        *files = (struct traced_node){
            .node = node->upload.node,
            .folder = catalog_text(analysis->catalog, message->folder),
            .problem = catalog_text(analysis->catalog, message->problem),
            .id = message->id,
            .bytes = lesser(message->bytes, COUNT_MAX),
            .limit_bytes = lesser(message->limit_bytes, COUNT_MAX),
            .limit_reached = message->limit_reached,
        };
    extension_destroy(message);
    for (size_t i = 0; i < node->process_count; i++) {
        if (*place_of(&node->processes[i]))
            (*place_of(&node->processes[i]))->files = files;
    }
    return files ? 0 : -1;
}

static void add_files(struct traced_node *all, const struct traced_node *files)
{
    if (!all->folder) {
        *all = *files;
        return;
    }
    all->bytes += files->bytes;
    if (files->limit_reached && !all->limit_reached)
        all->limit_bytes = files->limit_bytes;
    all->limit_reached |= files->limit_reached;
    if (!*all->problem)
        all->problem = files->problem;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct run_trace *sum = run->sections[SECTION_TRACE];

    (void)analysis;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_trace *trace = *place_of(run->processes[i]);

        if (!trace || !trace->files)
            continue;
        if (trace->files->counted_for != run)
            add_files(&sum->all, trace->files);
        trace->files->counted_for = run;
        sum->job_id = run->processes[i]->node->upload.job_id;
        sum->counts.samples += trace->counts.samples;
        sum->counts.samples_dropped += trace->counts.samples_dropped;
        sum->counts.mpi_calls += trace->counts.mpi_calls;
        sum->counts.mpi_calls_dropped += trace->counts.mpi_calls_dropped;
        sum->counts.messages += trace->counts.messages;
    }
    return 0;
}

/* The folder of a `siteprof run` is the one above its trace's. */
static struct phrase quoted_parent(const char *folder)
{
    int length = (int)excess((uint64_t)(text_file_name(folder) - folder), 1);

    return phrase_shell_word(phrase("%.*s", length ?: 1, folder).text);
}

static struct phrase export_command(const struct run_trace *trace)
{
    struct phrase subject =
        trace->job_id ? phrase("%u", trace->job_id) : quoted_parent(trace->all.folder);

    if (!trace->counts.samples && !trace->counts.mpi_calls)
        return (struct phrase){""};
    return phrase("siteprof export %s --format otf2 -o otf2", subject.text);
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct run_trace *trace = view->run->sections[SECTION_TRACE];
    struct fields fields;

    if (!trace->all.folder) {
        put_json(object, "trace", json_null());
        return;
    }
    fields.json = json_object();
    put_json(&fields, "folder", json_string(trace->all.folder));
    put_count(&fields, "bytes", trace->all.bytes);
    put_count(&fields, "samples", trace->counts.samples);
    put_count(&fields, "mpi_calls", trace->counts.mpi_calls);
    put_count(&fields, "messages", trace->counts.messages);
    put_count(&fields, "samples_dropped", trace->counts.samples_dropped);
    put_count(&fields, "mpi_calls_dropped", trace->counts.mpi_calls_dropped);
    put_count(&fields, "limit_bytes", trace->all.limit_bytes);
    put_json(&fields, "limit_reached", json_boolean(trace->all.limit_reached));
    put_text(&fields, "problem", trace->all.problem);
    put_text(&fields, "export", export_command(trace).text);
    put_json(object, "trace", fields.json);
}

const struct section trace_section = {
    .name = "trace",
    .extension = &profile_trace_counts__descriptor,
    .process_size = sizeof(struct process_trace *),
    .run_size = sizeof(struct run_trace),
    .digest = digest,
    .digest_node = digest_node,
    .merge = merge,
    .to_json = to_json,
    .text = &trace_text,
};
