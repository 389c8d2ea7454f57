#include "sampler/full/trace_writer.h"

#include <unistd.h>

#include "common/base/bounds.h"
#include "common/inject/environment.h"
#include "sampler/full/counting.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/thread.h"
#include "sampler/preload/writer.h"

static struct trace_area *_Atomic own_area;
static _Atomic bool has_lost;

/* A library's constructor may call MPI before ours has run, and a program may clear its variables
 * before it does. */
__attribute__((constructor)) static void read_mode(void)
{
    trace_is_on();
}

bool trace_is_on(void)
{
    static _Atomic enum {
        UNREAD,
        OFF,
        ON
    } mode;

    if (mode == UNREAD)
        mode = environment_find(environ, ENV_TRACE) ? ON : OFF;
    return mode == ON;
}

void trace_note_loss(void)
{
    has_lost = true;
}

void trace_reset_after_fork(void)
{
    if (own_area) {
        own_area = NULL;
        has_lost = false;
    }
}

/* Threads that get here together each map it, and the first to finish wins. */
static void open_area(struct segment_header *header)
{
    size_t size = trace_ring_offset(TRACE_RINGS);
    struct trace_area *mapped = writer_map_far(addon_area_offset(AREA_TRACE), size);
    struct trace_area *none = NULL;

    if (mapped && writer_reserve(&mapped->scratch)) {
        mapped->owner = process.info.id;
        if (atomic_compare_exchange_strong(&own_area, &none, mapped)) {
            guard_watch(GUARDED_FIRST_ADDON + (AREA_TRACE - AREA_FIRST_ADDON), mapped, size);
            header->areas[AREA_TRACE].state = AREA_OPEN;
            return;
        }
    }
    if (mapped)
        counting_free(mapped, size);
}

static bool area_is_there(void)
{
    return own_area && guard_check(&own_area->owner, process.info.id);
}

static void claim_ring(struct trace_writer *writer)
{
    struct segment_header *header = writer_header();
    uint32_t index;

    if (header && !own_area)
        open_area(header);
    writer->refused =
        !area_is_there() || !counting_claim(&own_area->ring_count, TRACE_RINGS, &index);
    if (writer->refused)
        return;
    writer->ring = &own_area->rings[index];
    writer->bytes = (uint8_t *)own_area + trace_ring_offset(index);
    writer->size = trace_ring_bytes(index);
}

static void count_unrecorded(void)
{
    struct segment_header *header = writer_header();

    has_lost = true;
    if (header)
        header->areas[AREA_TRACE].words[TRACE_WORD_UNRECORDED]++;
}

/* A call may have begun in the parent of a fork, whose rings are not mapped here. */
static bool has_ring(const struct trace_writer *writer)
{
    return area_is_there() && (uintptr_t)writer->ring - (uintptr_t)own_area < sizeof *own_area;
}

bool trace_writer_begin(struct trace_writer *writer)
{
    if (!counting_is_on())
        return false;
    if (!writer->ring && !writer->refused)
        claim_ring(writer);
    if (!has_ring(writer)) {
        count_unrecorded();
        return false;
    }
    writer->has_details = writer->overflowed = false;
    return true;
}

static uint64_t bytes_in_use(const struct trace_writer *writer)
{
    return writer->cursor - atomic_load_explicit(&writer->ring->tail, memory_order_acquire) / 2;
}

static bool make_room(struct trace_writer *writer)
{
    if (bytes_in_use(writer) > writer->size - TRACE_RECORD_BYTES_MAX)
        return false;
    while (writer->reserved < lesser(writer->size, writer->cursor + TRACE_RECORD_BYTES_MAX)) {
        if (!writer_reserve(writer->bytes + writer->reserved))
            return false;
        writer->reserved += SEGMENT_PAGE;
    }
    return true;
}

static void put_around_the_end(struct trace_writer *writer, enum trace_kind kind,
                               const uint64_t *values)
{
    uint8_t record[TRACE_RECORD_BYTES_MAX];
    size_t size = trace_record_write(record, kind, values);

    for (size_t i = 0; i < size; i++)
        writer->bytes[writer->cursor++ & (writer->size - 1)] = record[i];
}

static void put(struct trace_writer *writer, enum trace_kind kind, const uint64_t *values)
{
    uint64_t at = writer->cursor & (writer->size - 1);

    if (writer->overflowed || !make_room(writer))
        writer->overflowed = true;
    else if (at + TRACE_RECORD_BYTES_MAX <= writer->size)
        writer->cursor += trace_record_write(writer->bytes + at, kind, values);
    else
        put_around_the_end(writer, kind, values);
}

void trace_writer_add(struct trace_writer *writer, enum trace_kind kind, const uint64_t *values)
{
    writer->has_details = true;
    put(writer, kind, values);
}

static void introduce_thread(struct trace_writer *writer)
{
    const struct traffic_counts *traffic = counting_traffic();
    const struct thread *thread = thread_self();
    uint64_t values[TRACE_VALUES_MAX] = {thread && thread->ring.slot ? thread->ring.index
                                                                     : TRACE_ANY};

    if (traffic) {
        values[1] = traffic->world_rank;
        values[2] = traffic->world_size;
    }
    put(writer, TRACE_THREAD, values);
}

static void count_call(struct trace_ring *ring)
{
    uint64_t calls = atomic_load_explicit(&ring->calls, memory_order_relaxed);

    atomic_store_explicit(&ring->calls, calls + 1, memory_order_release);
}

void trace_writer_end(struct trace_writer *writer, unsigned call, uint64_t start_ns,
                      uint64_t end_ns, bool polls)
{
    uint64_t gap_ns = excess(start_ns, writer->last_start_ns);
    uint64_t values[TRACE_VALUES_MAX] = {call, gap_ns,
                                         excess(end_ns, writer->last_start_ns + gap_ns)};
    bool tells_of_loss = has_lost && !writer->told_of_loss;

    if (polls && !writer->has_details && bytes_in_use(writer) > writer->size / 2)
        writer->overflowed = true;
    if (!writer->introduced && !writer->overflowed)
        introduce_thread(writer);
    if (tells_of_loss)
        put(writer, TRACE_LOSS, values);
    put(writer, TRACE_CALL, values);
    if (writer->overflowed) {
        writer->cursor = writer->head;
        if (writer->has_details && !has_lost)
            has_lost = true;
    } else {
        writer->head = writer->cursor;
        writer->last_start_ns += gap_ns;
        writer->introduced = true;
        writer->told_of_loss |= tells_of_loss;
        atomic_store_explicit(&writer->ring->head, writer->head, memory_order_release);
    }
    count_call(writer->ring);
}
