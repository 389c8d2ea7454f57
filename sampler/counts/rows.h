/* Which row of the segment's counters is whose. As in tally.h, no vector register is used. */
#ifndef SITEPROF_SAMPLER_COUNTS_ROWS_H
#define SITEPROF_SAMPLER_COUNTS_ROWS_H

#include "sampler/call_counts.h"

#define NO_OWNER UINT64_MAX

/* For the hash that gives a shape's first place in a row. */
#define SHAPE_MIXER 0x61c88647
#define SHAPE_PLACE_SHIFT 22
_Static_assert(COUNTS_SHAPES == 1 << (32 - SHAPE_PLACE_SHIFT), "it must reach every place");

/* A thread may write to `row` while `owner` is the tally's, and the row still bears it too. */
struct seat {
    uint64_t owner;
    struct counts_row *row;
    uint64_t rowless_in; /* the owner of a segment in which it has to use the common row */
    bool is_aside;       /* it does our own work, whose calls are not the program's */
};

/* The kernel zeroes this in a fork, however that is made, as the fork has no segment yet. */
struct tally_page {
    _Atomic uint64_t owner; /* the segment's id while calls are counted there, else 0 */
    struct counts_area *area;
    _Atomic bool is_locked; /* by the thread that opens the area or writes its listing */
    _Atomic bool is_over;
    unsigned attempts;          /* to open the area */
    _Atomic uint32_t functions; /* for which each row has real pages */
    _Atomic bool has_shapes;    /* likewise */
    _Atomic uint32_t rows;      /* claimed, beside the common one */
    const struct seat *_Atomic tenants[COUNTS_ROWS];
} __attribute__((aligned(SEGMENT_PAGE)));

extern struct tally_page tally;
extern __thread struct seat seat __attribute__((tls_model("initial-exec")));

/* Makes real the pages of that much memory, and of a row as far as the tally says. Both fail on a
 * full tmpfs. */
bool rows_reserve(const void *start, size_t size);
bool rows_reserve_row(struct counts_row *row);

#endif
