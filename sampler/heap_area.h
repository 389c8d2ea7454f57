/* The live heap of one process by stack, which mode heap keeps in a far area of its segment. It is
 * complete at every moment, so a kill loses nothing. The rules of segment.h hold. */
#ifndef SITEPROF_SAMPLER_HEAP_AREA_H
#define SITEPROF_SAMPLER_HEAP_AREA_H

#include <stddef.h>

#include "sampler/heap_history.h"
#include "sampler/segment.h"

#define HEAP_STACKS 4096
#define HEAP_FRAMES 48

/* The first rows have no frames. */
enum {
    HEAP_ROW_UNKNOWN, /* the stack could not be taken, or there was no room for it */
    HEAP_ROW_EARLY,   /* allocated before the sampler started */
    HEAP_FIRST_STACK,
};

/* The first word of the area's entry, if its state is AREA_INCOMPLETE. */
enum heap_obstacle {
    HEAP_INTERRUPTED,
    HEAP_OWN_ALLOCATOR,
    HEAP_SANITIZER,
};

/* An estimate, and an upper bound of its variance. */
struct heap_amount {
    uint64_t bytes;
    uint64_t variance_kib2;
};

/* A row saves what it had at the peak when it first changes after one. So a new peak touches no
 * row. */
struct heap_row {
    uint32_t scratch; /* written to make the page real */
    uint32_t depth;
    uint64_t hash; /* of the frames: an idle row may be given to another stack as it is read */
    struct heap_amount live;
    struct heap_amount at_peak;
    uint64_t saved_peak; /* the number of the peak that `at_peak` is of */
    struct heap_history history;
    uint64_t frames[HEAP_FRAMES]; /* innermost first */
    uint32_t end_scratch[2];
};

struct heap_totals {
    uint64_t owner;    /* as a slot has it */
    uint64_t start_ns; /* from which the histories and `peak_ms` count */
    uint64_t live_bytes;
    uint64_t peak; /* its number; each is higher than the one before */
    uint64_t peak_ms;
    uint64_t longest_interval; /* between samples, in bytes: less may have been missed */
    _Atomic uint32_t rows;
    struct heap_history history;
};

struct heap_area {
    struct heap_totals totals;
    struct heap_row rows[HEAP_STACKS];
};

_Static_assert(offsetof(struct heap_area, rows[HEAP_FIRST_STACK]) <= SEGMENT_PAGE,
               "the first rows are on the page that is always real");

static inline struct heap_amount heap_row_at_peak(const struct heap_row *row, uint64_t peak)
{
    return row->saved_peak == peak ? row->at_peak : row->live;
}

static inline uint64_t heap_stack_hash(const uint64_t *frames, uint32_t depth)
{
    uint64_t hash = depth;

    for (uint32_t i = 0; i < depth; i++) {
        hash = (hash ^ frames[i]) * 0x9e3779b97f4a7c15ULL;
        hash ^= hash >> 29;
    }
    return hash;
}

#endif
