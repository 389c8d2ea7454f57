#include "cli/trace/blocks.h"

#include <errno.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/decode.h"
#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/format/message.h"

#define DAMAGED "it is damaged: "

/* The year 2116. Below it, times can be added and subtracted freely. */
#define TIME_NS_MAX (1ULL << 62)

static uint32_t find_node(struct trace *trace, const char *name)
{
    const char *kept = catalog_text(trace->catalog, name);

    for (uint32_t i = 0; i < trace->nodes.count; i++) {
        if (trace->nodes.items[i] == kept)
            return i;
    }
    return vector_push(&trace->nodes, kept) < 0 ? NO_INDEX : (uint32_t)trace->nodes.count - 1;
}

static int add_head(struct block_reader *reader, const TraceHead *head, struct error *err)
{
    const struct trace_source *source = reader->source;

    if (!head || head->id != source->id)
        return error_set(err, DAMAGED "it does not begin as the trace that its name gives");
    reader->has_head = true;
    reader->is_wanted = !source->step || *source->step == head->step_id;
    reader->epoch_offset_ns = head->epoch_offset_ns;
    reader->node = reader->is_wanted ? find_node(reader->trace, head->node) : 0;
    for (size_t i = 0; i < head->n_mpi_calls; i++) {
        uint32_t function = catalog_add_function(reader->trace->catalog, head->mpi_calls[i], "");

        if (vector_push(&reader->mpi_functions, function) < 0)
            return error_set(err, TRACE_NO_MEMORY);
    }
    return reader->node == NO_INDEX ? error_set(err, TRACE_NO_MEMORY) : 0;
}

static bool is_asked_for(const struct trace_source *source, uint32_t number)
{
    for (size_t i = 0; i < source->processes.count; i++) {
        if (source->processes.items[i] == number)
            return true;
    }
    return source->processes.count == 0;
}

static int add_process(struct block_reader *reader, const TraceProcess *message)
{
    struct trace *trace = reader->trace;
    struct trace_process process = {
        .node = reader->node,
        .program = catalog_text(trace->catalog, message->program),
        .launch = catalog_text(trace->catalog, message->launch),
        .pid = message->pid,
        .rank = message->rank,
        .start_ns = message->start_ns + reader->epoch_offset_ns,
        .lost_ns = UINT64_MAX,
    };

    if (!is_asked_for(reader->source, message->number)
        || lookup_get(&reader->processes, message->number) != NO_INDEX)
        return 0;
    if (lookup_put(&reader->processes, message->number, (uint32_t)trace->processes.count) < 0)
        return -1;
    return vector_push(&trace->processes, process);
}

static struct trace_process *find_process(const struct block_reader *reader, uint32_t number)
{
    uint32_t index = lookup_get(&reader->processes, number);

    return index == NO_INDEX ? NULL : &reader->trace->processes.items[index];
}

static uint32_t add_track(struct trace_process *process, uint32_t thread, uint32_t ring)
{
    if (vector_push(&process->tracks, (struct track){.thread = thread, .ring = ring}) < 0)
        return NO_INDEX;
    return (uint32_t)process->tracks.count - 1;
}

static int add_sample(struct block_reader *reader, uint32_t number, uint32_t thread,
                      struct trace_sample sample)
{
    struct trace_process *process = find_process(reader, number);
    uint32_t track = lookup_get(&reader->sample_tracks, lookup_pair(number, thread));

    if (!process)
        return 0;
    if (track == NO_INDEX) {
        track = add_track(process, thread, NO_INDEX);
        if (track == NO_INDEX
            || lookup_put(&reader->sample_tracks, lookup_pair(number, thread), track) < 0)
            return -1;
    }
    return vector_push(&process->tracks.items[track].samples, sample);
}

/* The file's call n will be the trace's stack n after those that it has now. */
static int add_samples(struct block_reader *reader, const TraceBlock *block, struct error *err)
{
    size_t count = block->n_sample_process;
    uint64_t time_us = 0;

    if (block->n_sample_thread != count || block->n_sample_call != count
        || block->n_sample_step_us != count || block->n_sample_span_us != count)
        return error_set(err, DAMAGED "the lists of its samples differ in length");
    for (size_t i = 0; i < count; i++) {
        uint32_t call = block->sample_call[i] / 2;
        struct trace_sample sample = {.stack = (uint32_t)reader->trace->stacks.count - 1 + call,
                                      .blocked = block->sample_call[i] % 2};

        time_us += (uint64_t)block->sample_step_us[i];
        sample.time_ns = time_us * NS_PER_US + reader->epoch_offset_ns;
        sample.span_ns = block->sample_span_us[i] * NS_PER_US;
        if (call == 0 || sample.time_ns > TIME_NS_MAX || sample.span_ns > sample.time_ns)
            return error_set(err, DAMAGED "a sample is impossible");
        reader->greatest_call = (uint32_t)greater(reader->greatest_call, call);
        if (add_sample(reader, block->sample_process[i], block->sample_thread[i], sample) < 0)
            return error_set(err, TRACE_NO_MEMORY);
    }
    return 0;
}

static struct ring_progress *find_ring(struct block_reader *reader, const TraceCalls *calls)
{
    uint64_t key = lookup_pair(calls->process, calls->ring);
    uint32_t index = lookup_get(&reader->ring_indexes, key);
    struct ring_progress fresh = {.thread = TRACE_ANY, .track = NO_INDEX};

    if (index == NO_INDEX) {
        index = (uint32_t)reader->rings.count;
        if (vector_push(&reader->rings, fresh) < 0
            || lookup_put(&reader->ring_indexes, key, index) < 0)
            return NULL;
    }
    return &reader->rings.items[index];
}

/* Some calls of one ring, as far as they have been read. */
struct call_reader {
    struct block_reader *file;
    struct trace_process *process;
    struct ring_progress *ring;
    uint32_t ring_number;
    size_t first_detail; /* of the call at hand */
    bool tells_of_loss;
};

static uint32_t find_call_track(const struct call_reader *reader)
{
    for (uint32_t i = 0; i < reader->process->tracks.count; i++) {
        const struct track *track = &reader->process->tracks.items[i];

        if (track->ring == reader->ring_number && track->thread == reader->ring->thread)
            return i;
    }
    return add_track(reader->process, reader->ring->thread, reader->ring_number);
}

/* Calls overlap only where a thread runs threads of its own. */
static int add_call(struct call_reader *reader, const uint64_t *values, struct error *err)
{
    struct trace_process *process = reader->process;
    struct ring_progress *ring = reader->ring;
    uint64_t start_ns = (ring->before_ns += values[1]) + reader->file->epoch_offset_ns;
    struct trace_call call = {.start_ns = greater(start_ns, ring->end_ns)};
    struct track *track;

    if (values[0] >= reader->file->mpi_functions.count || start_ns > TIME_NS_MAX
        || values[2] > TIME_NS_MAX - start_ns)
        return error_set(err, DAMAGED "an MPI call is impossible");
    call.function = reader->file->mpi_functions.items[values[0]];
    call.end_ns = ring->end_ns = greater(start_ns + values[2], call.start_ns + 1);
    if (ring->track == NO_INDEX && (ring->track = find_call_track(reader)) == NO_INDEX)
        return error_set(err, TRACE_NO_MEMORY);
    track = &process->tracks.items[ring->track];
    for (; reader->first_detail < process->details.count; reader->first_detail++)
        process->details.items[reader->first_detail].place =
            (struct call_place){ring->track, (uint32_t)track->calls.count};
    if (reader->tells_of_loss)
        process->lost_ns = lesser(process->lost_ns, call.start_ns);
    return vector_push(&track->calls, call) < 0 ? error_set(err, TRACE_NO_MEMORY) : 0;
}

static int add_record(struct call_reader *reader, const struct trace_record *record,
                      struct error *err)
{
    switch (record->kind) {
    case TRACE_CALL:
        return add_call(reader, record->values, err);
    case TRACE_THREAD:
        reader->ring->thread = (uint32_t)record->values[0];
        reader->ring->track = NO_INDEX;
        if (record->values[2] > 0) {
            reader->process->rank = (uint32_t)record->values[1];
            reader->process->world_size = (uint32_t)record->values[2];
        }
        return 0;
    case TRACE_LOSS:
        reader->tells_of_loss = true;
        return 0;
    default:
        if (vector_push(&reader->process->details, (struct call_detail){.record = *record}) < 0)
            return error_set(err, TRACE_NO_MEMORY);
        return 0;
    }
}

static int add_calls(struct block_reader *file, const TraceCalls *calls, struct error *err)
{
    struct call_reader reader = {.file = file,
                                 .process = find_process(file, calls->process),
                                 .ring = find_ring(file, calls),
                                 .ring_number = calls->ring % NO_INDEX};
    const uint8_t *at = calls->records.data;
    struct trace_record record = {.kind = TRACE_CALL};

    if (!reader.ring)
        return error_set(err, TRACE_NO_MEMORY);
    if (!reader.process || calls->records.len == 0)
        return 0;
    /* What a collector had taken when it was killed is in no file. */
    if (calls->before_ns != reader.ring->before_ns)
        reader.process->lost_ns = lesser(reader.process->lost_ns, reader.ring->end_ns);
    reader.ring->before_ns = calls->before_ns;
    reader.first_detail = reader.process->details.count;
    for (const uint8_t *end = at + calls->records.len; at < end || record.kind != TRACE_CALL;) {
        if (!trace_record_read(&at, end, &record))
            return error_set(err, DAMAGED "the record of an MPI call makes no sense");
        if (add_record(&reader, &record, err) < 0)
            return -1;
    }
    return 0;
}

int blocks_add(struct block_reader *reader, const TraceBlock *block, struct error *err)
{
    if (!reader->has_head && add_head(reader, block->head, err) < 0)
        return -1;
    if (!reader->is_wanted)
        return 0;
    if (block->names.len > 0
        && buffer_append(&reader->names, block->names.data, block->names.len) < 0)
        return error_set(err, TRACE_NO_MEMORY);
    for (size_t i = 0; i < block->n_processes; i++) {
        if (add_process(reader, block->processes[i]) < 0)
            return error_set(err, TRACE_NO_MEMORY);
    }
    for (size_t i = 0; i < block->n_calls; i++) {
        if (add_calls(reader, block->calls[i], err) < 0)
            return -1;
    }
    return add_samples(reader, block, err);
}

/* A call whose time is charged to another stands for that one. */
static int add_stacks(struct trace *trace, const NodeProfile *names)
{
    struct charged_call *calls = charge_calls(names, trace->catalog);
    uint32_t before = (uint32_t)trace->stacks.count - 1;
    int result = calls ? 0 : -1;

    for (size_t number = 1; result == 0 && number <= names->n_call_parent; number++) {
        const struct charged_call *charged = &calls[calls[number].charged];

        result = vector_push(
            &trace->stacks,
            (struct stack_node){charged->caller ? before + charged->caller : 0, charged->function});
    }
    free(calls);
    return result;
}

static int add_names(struct block_reader *reader, struct error *err)
{
    NodeProfile *names = (NodeProfile *)message_unpack(&node_profile__descriptor,
                                                       reader->names.data, reader->names.size);
    int result = 0;

    if (!names && errno == ENOMEM)
        return error_set(err, TRACE_NO_MEMORY);
    if (!names || profile_validate(names, err) < 0 || reader->greatest_call > names->n_call_parent)
        result = error_set(err, DAMAGED "its samples' stacks make no sense");
    else if (add_stacks(reader->trace, names) < 0)
        result = error_set(err, TRACE_NO_MEMORY);
    message_destroy(names);
    return result;
}

int blocks_end_file(struct block_reader *reader, struct error *err)
{
    int result = reader->greatest_call > 0 ? add_names(reader, err) : 0;

    buffer_release(&reader->names);
    reader->mpi_functions.count = 0;
    reader->has_head = false;
    reader->greatest_call = 0;
    return result;
}

void blocks_release(struct block_reader *reader)
{
    lookup_release(&reader->processes);
    lookup_release(&reader->sample_tracks);
    lookup_release(&reader->ring_indexes);
    vector_release(&reader->rings);
    vector_release(&reader->mpi_functions);
    buffer_release(&reader->names);
}
