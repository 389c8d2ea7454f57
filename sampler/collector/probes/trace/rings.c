#include "sampler/collector/probes/trace/rings.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/trace_record.h"
#include "sampler/collector/probes/trace/drafts.h"
#include "sampler/full/mpi_table.h"

_Static_assert(TRACE_RINGS <= 64, "each ring has a bit");

uint32_t call_rings_open(struct call_rings *rings, const struct watch *watch)
{
    size_t offset = addon_area_offset(AREA_TRACE);
    struct stat status;

    if (!rings->area && watch->header->areas[AREA_TRACE].state == AREA_OPEN
        && fstat(watch->fd, &status) == 0
        && (size_t)status.st_size >= offset + sizeof *rings->area) {
        void *mapping = mmap(NULL, sizeof *rings->area, PROT_READ | PROT_WRITE, MAP_SHARED,
                             watch->fd, (off_t)offset);

        rings->area = mapping == MAP_FAILED ? NULL : mapping;
    }
    return rings->area ? (uint32_t)lesser(rings->area->ring_count, TRACE_RINGS) : 0;
}

void call_rings_close(struct call_rings *rings)
{
    if (rings->area)
        munmap(rings->area, sizeof *rings->area);
}

uint64_t call_rings_count_calls(const struct call_rings *rings, const struct watch *watch)
{
    uint64_t calls = watch->header->areas[AREA_TRACE].words[TRACE_WORD_UNRECORDED];

    for (uint32_t i = 0; rings->area && i < TRACE_RINGS; i++)
        calls += rings->area->rings[i].calls;
    return calls;
}

/* By the descriptor, since a wrong head would lead a mapping into holes. */
static bool copy_out(const struct watch *watch, uint32_t index, uint64_t from, uint8_t *bytes,
                     size_t size)
{
    off_t ring_at = (off_t)(addon_area_offset(AREA_TRACE) + trace_ring_offset(index));
    size_t at = from % trace_ring_bytes(index);
    size_t first = lesser(size, trace_ring_bytes(index) - at);

    return pread(watch->fd, bytes, first, ring_at + (off_t)at) == (ssize_t)first
           && (first == size
               || pread(watch->fd, bytes + first, size - first, ring_at)
                      == (ssize_t)(size - first));
}

/* A process in a time namespace has another clock, and its calls have no place in the trace. */
static bool is_possible(const struct trace_record *call, const struct watch *watch,
                        uint64_t before_ns, uint64_t now_ns)
{
    return call->values[0] < CALL_COUNT && call->values[1] <= excess(now_ns, before_ns)
           && before_ns + call->values[1] >= watch->row->start_ns
           && call->values[2] <= excess(now_ns, before_ns + call->values[1]);
}

/* Shortens the records to the whole, sound calls at their start. Returns when the last one began.
 */
static uint64_t keep_whole_calls(TraceCalls *calls, const struct watch *watch,
                                 struct trace_share *share)
{
    const uint8_t *at = calls->records.data;
    const uint8_t *end = at + calls->records.len;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t start_ns = calls->before_ns;
    uint64_t messages = 0;
    struct trace_record record = {0};

    calls->records.len = 0;
    while (trace_record_read(&at, end, &record)) {
        messages += record.kind == TRACE_SEND || record.kind == TRACE_START_SEND;
        if (record.kind != TRACE_CALL)
            continue;
        if (!is_possible(&record, watch, start_ns, now_ns))
            break;
        start_ns += record.values[1];
        share->calls++;
        share->messages = messages;
        calls->records.len = (size_t)(at - calls->records.data);
    }
    return start_ns;
}

/* Returns the bytes that it took. */
static size_t take_piece(struct trace_ring *ring, const struct watch *watch, uint32_t index,
                         size_t size, struct trace_parcel **parcel)
{
    uint64_t tail = ring->tail;
    struct trace_share share = {.process = watch->number};
    TraceCalls calls = TRACE_CALLS__INIT;
    uint8_t *bytes = malloc(size);
    uint64_t start_ns = 0;

    calls.process = watch->number;
    calls.ring = index;
    calls.before_ns = ring->tail_ns[tail % 2];
    if (bytes && copy_out(watch, index, tail / 2, bytes, size)) {
        calls.records = (ProtobufCBinaryData){size, bytes};
        start_ns = keep_whole_calls(&calls, watch, &share);
    }
    if (calls.records.len > 0 && parcel_add_calls(parcel, &calls, share) == 0) {
        ring->tail_ns[(tail ^ 1) % 2] = start_ns;
        ring->tail = (tail ^ 1) + 2 * calls.records.len;
    } else {
        calls.records.len = 0;
    }
    free(bytes);
    return calls.records.len;
}

bool call_rings_take(struct call_rings *rings, const struct watch *watch, uint32_t index,
                     struct trace_parcel **parcel)
{
    struct trace_ring *ring = &rings->area->rings[index];
    uint64_t used = ring->head - ring->tail / 2;

    if (used == 0 || rings->broken >> index & 1)
        return false;
    if (used <= trace_ring_bytes(index)
        && (take_piece(ring, watch, index, lesser(used, TRACE_PIECE_BYTES), parcel) > 0
            || take_piece(ring, watch, index, used, parcel) > 0))
        return used > TRACE_PIECE_BYTES;
    rings->broken |= 1ULL << index;
    return false;
}
