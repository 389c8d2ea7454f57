/* Chrome's Trace Event format, which Perfetto opens. Times count from the trace's start. */
#include <inttypes.h>
#include <jansson.h>

#include "cli/trace/view.h"
#include "common/base/clock.h"

struct chrome_writer {
    const struct trace *trace;
    FILE *out;
    char **names; /* of the functions, as JSON, once they have been needed */
    size_t pid;
    size_t tid; /* no two tracks have the same, even in different processes */
    bool has_events;
    bool failed;
};

static char *quote(struct chrome_writer *writer, const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);

    json_decref(string);
    writer->failed |= !quoted;
    return quoted;
}

static const char *name_of(struct chrome_writer *writer, uint32_t function)
{
    if (!writer->names[function])
        writer->names[function] = quote(writer, trace_function(writer->trace, function)->name);
    return writer->names[function] ?: "\"\"";
}

static void put_microseconds(const struct chrome_writer *writer, const char *key, uint64_t ns)
{
    fprintf(writer->out, ",\"%s\":%llu.%03llu", key, ns / NS_PER_US, ns % NS_PER_US);
}

/* The caller adds further fields, and the closing brace. */
static void begin_event(struct chrome_writer *writer, char phase, const char *name,
                        uint64_t time_ns)
{
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"name\":%s,\"pid\":%zu,\"tid\":%zu",
            writer->has_events ? "," : "", phase, name, writer->pid, writer->tid);
    put_microseconds(writer, "ts", time_ns - writer->trace->start_ns);
    writer->has_events = true;
}

/* `what` is "process" or "thread". */
static void put_label(struct chrome_writer *writer, const char *what, const char *name,
                      size_t place)
{
    char *quoted = quote(writer, name);

    begin_event(writer, 'M', phrase("\"%s_name\"", what).text, writer->trace->start_ns);
    fprintf(writer->out, ",\"args\":{\"name\":%s}}", quoted ?: "\"\"");
    begin_event(writer, 'M', phrase("\"%s_sort_index\"", what).text, writer->trace->start_ns);
    fprintf(writer->out, ",\"args\":{\"sort_index\":%zu}}", place);
    free(quoted);
}

static void put_slice(void *context, bool enters, uint32_t function, uint64_t time_ns)
{
    struct chrome_writer *writer = context;

    begin_event(writer, enters ? 'B' : 'E', name_of(writer, function), time_ns);
    fprintf(writer->out, ",\"cat\":\"%s\"}",
            group_name(trace_function(writer->trace, function)->group));
}

/* An arrow's end belongs to the slice around it, so it lies just inside the call. */
static void put_arrow(struct chrome_writer *writer, const struct trace_call *call,
                      const struct mark *mark)
{
    const struct trace *trace = writer->trace;
    const struct transfer *transfer = &trace->transfers.items[mark->transfer];
    const struct meeting *meeting = &trace->meetings.items[transfer->meeting];
    bool sends = mark->kind == MARK_SEND;

    begin_event(writer, sends ? 's' : 'f', "\"message\"",
                sends ? call->start_ns : call->end_ns - 1);
    fprintf(writer->out, ",\"cat\":\"message\",\"id\":%u", transfer->meeting + 1);
    if (sends)
        fprintf(writer->out, ",\"args\":{\"to\":%u,\"tag\":%u,\"bytes\":%" PRIu64 "}}",
                transfer_process(trace, &trace->transfers.items[meeting->last])->rank,
                transfer->tag, transfer->bytes);
    else
        fputs(",\"bp\":\"e\"}", writer->out);
}

static void put_call(struct chrome_writer *writer, const struct trace_call *call,
                     const struct mark *marks, size_t count)
{
    uint64_t bytes[MARK_RECEIVE + 1] = {0};

    for (size_t i = 0; i < count; i++)
        bytes[marks[i].kind] += writer->trace->transfers.items[marks[i].transfer].bytes;
    begin_event(writer, 'X', name_of(writer, call->function), call->start_ns);
    put_microseconds(writer, "dur", call->end_ns - call->start_ns);
    if (bytes[MARK_COLLECTIVE] > 0)
        fprintf(writer->out, ",\"args\":{\"bytes\":%" PRIu64 "}", bytes[MARK_COLLECTIVE]);
    else if (bytes[MARK_SEND] > 0 || bytes[MARK_RECEIVE] > 0)
        fprintf(writer->out, ",\"args\":{\"sent\":%" PRIu64 ",\"received\":%" PRIu64 "}",
                bytes[MARK_SEND], bytes[MARK_RECEIVE]);
    fputs(",\"cat\":\"MPI call\"}", writer->out);
    for (size_t i = 0; i < count; i++) {
        if (marks[i].kind == MARK_SEND || marks[i].kind == MARK_RECEIVE)
            put_arrow(writer, call, &marks[i]);
    }
}

static void put_track(struct chrome_writer *writer, const struct track *track)
{
    size_t first = 0;

    writer->tid++;
    put_label(writer, "thread", view_track_name(track).text, writer->tid);
    view_slices(writer->trace, track, put_slice, writer);
    for (uint32_t i = 0; i < track->calls.count; i++) {
        size_t count = view_count_marks(track, first, i);

        put_call(writer, &track->calls.items[i], count ? &track->marks.items[first] : NULL, count);
        first += count;
    }
}

static void put_process(struct chrome_writer *writer, const struct trace_process *process)
{
    uint32_t *order = view_order_tracks(process);
    struct phrase name = view_process_name(process);

    phrase_add(&name, " on %s", writer->trace->nodes.items[process->node]);
    writer->pid++;
    writer->failed |= !order;
    for (size_t i = 0; order && i < process->tracks.count; i++)
        put_track(writer, &process->tracks.items[order[i]]);
    put_label(writer, "process", name.text, writer->pid);
    free(order);
}

static int write_chrome(const struct trace *trace, const char *folder, FILE *out, struct error *err)
{
    size_t functions = catalog_function_count(trace->catalog);
    struct chrome_writer writer = {.trace = trace,
                                   .out = out,
                                   .names = calloc(functions, sizeof(char *)),
                                   .tid = trace->processes.count};

    (void)folder;
    if (!writer.names)
        return error_set(err, TRACE_NO_MEMORY);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    for (size_t i = 0; i < trace->processes.count && !ferror(out); i++)
        put_process(&writer, &trace->processes.items[i]);
    fputs("\n]}\n", out);
    for (size_t i = 0; i < functions; i++)
        free(writer.names[i]);
    free(writer.names);
    return writer.failed ? error_set(err, TRACE_NO_MEMORY) : 0;
}

const struct trace_format trace_chrome = {.name = "chrome", .write = write_chrome};
