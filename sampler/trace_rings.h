/* The area of a segment in which the modes full and trace together keep each thread's MPI calls
 * until the collector takes them. The rules of segment.h hold.
 *
 *     struct trace_area | the first ring's bytes | the other rings' bytes ... */
#ifndef SITEPROF_SAMPLER_TRACE_RINGS_H
#define SITEPROF_SAMPLER_TRACE_RINGS_H

#include "sampler/addon.h"

#define TRACE_RINGS 63

/* In most programs one thread makes all the calls. Both are powers of two. */
#define TRACE_FIRST_RING_BYTES (2 * MIB)
#define TRACE_OTHER_RING_BYTES (256 * KIB)

/* The word of the area's entry in the header that counts the calls of threads with no ring. */
#define TRACE_WORD_UNRECORDED 0

/* Its bytes are whole calls in the records of common/base/trace_record.h. */
struct trace_ring {
    /* By its thread alone. */
    _Alignas(64) _Atomic uint64_t head; /* bytes written, ever */
    _Atomic uint64_t calls;             /* made, be they recorded or not */

    /* By the collector alone. The lowest bit of `tail` chooses the time, so one store moves both.
     */
    _Atomic uint64_t tail; /* bytes read, times two */
    uint64_t tail_ns[2];   /* when the last call before there began */
};

struct trace_area {
    uint64_t owner; /* as a slot has it */
    _Atomic uint32_t ring_count;
    uint32_t scratch;
    struct trace_ring rings[TRACE_RINGS];
};

_Static_assert(sizeof(struct trace_area) == SEGMENT_PAGE, "one page holds all the rings' figures");

static inline size_t trace_ring_bytes(uint32_t index)
{
    return index == 0 ? TRACE_FIRST_RING_BYTES : TRACE_OTHER_RING_BYTES;
}

/* From the area's start. With TRACE_RINGS it is the area's size. */
static inline size_t trace_ring_offset(uint32_t index)
{
    size_t before = index == 0 ? 0 : TRACE_FIRST_RING_BYTES + (index - 1) * TRACE_OTHER_RING_BYTES;

    return sizeof(struct trace_area) + before;
}

#endif
