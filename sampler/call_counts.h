/* The area of a segment (segment.h, addon.h) for mode counts: which functions are counted, and a
 * row of counters for each thread.
 *
 * It is sparse, and the collector reads it with pread. A row outlives its thread and passes to a
 * later one, so a function's count is the sum over the rows. */
#ifndef SITEPROF_SAMPLER_CALL_COUNTS_H
#define SITEPROF_SAMPLER_CALL_COUNTS_H

#include "common/inject/counting.h"
#include "sampler/addon.h"

#define COUNTS_FILES 128
#define COUNTS_ROWS 256
#define COUNTS_NAMES_BYTES (512 * KIB)
#define COUNTS_SHAPES 1024 /* in a row */

/* The row of the threads that have none of their own, who add to it atomically. */
#define COUNTS_COMMON_ROW 0

/* One item of SITEPROF_FUNCTIONS. */
struct wish {
    uint32_t text;  /* in the listing's names */
    uint32_t found; /* some function answers to it */
};

enum counted_flag {
    COUNTED_BY_NAME = 1,   /* and not only by a group or a pattern */
    COUNTED_INTERFACE = 2, /* of a library that is known not to call it in any hidden way */
    COUNTED_WEAK = 4,      /* other files may have inlined it */
    COUNTED_CLONE = 8,     /* a compiler's copy of it for some of its callers */
};

struct counted_function {
    uint64_t address; /* as its file's symbols count */
    uint32_t symbol;  /* in the listing's names */
    uint16_t file;
    uint8_t doubt;
    uint8_t flags;
};

struct listing_head {
    uint32_t wish_count;
    uint32_t file_count;
    uint32_t function_count;
    uint32_t names_size;
    uint32_t doubt_of_all;     /* which holds for every function */
    uint32_t doubt_of_missing; /* why a wish may have found nothing */
    uint32_t overflowed;       /* there were too many wishes, files or functions */
    struct wish wishes[LIMIT_WISHES];
};

/* It only grows, and the head is written last. */
struct listing {
    struct listing_head head;
    struct module files[COUNTS_FILES];
    struct counted_function functions[LIMIT_COUNTED_FUNCTIONS];
    char names[COUNTS_NAMES_BYTES];
};

#define SHAPE_DIMENSIONS 3

/* A shape's key is its function's index, with the next two above it. 0 is a free place. */
#define SHAPE_FUNCTION_MASK 0xffffU
#define SHAPE_DIMENSIONS_SHIFT 16
#define SHAPE_ROUNDED (1U << 18) /* its sizes are rounded down to powers of two */

/* The calls of one routine of BLAS with the same sizes. */
struct shape {
    uint32_t key;
    uint32_t sizes[SHAPE_DIMENSIONS];
    uint64_t calls;
};

struct counts_row {
    uint64_t owner; /* the segment's id, once the row is in use */
    uint64_t exact_shapes;
    uint64_t calls[LIMIT_COUNTED_FUNCTIONS];
    struct shape shapes[COUNTS_SHAPES];
} __attribute__((aligned(SEGMENT_PAGE)));

struct counts_area {
    uint64_t owner;
    struct listing listing;
    struct counts_row rows[COUNTS_ROWS];
};

_Static_assert(sizeof(struct counts_area) <= ADDON_AREA_BYTES, "it must fit");

static inline unsigned shape_dimensions(uint32_t key)
{
    return key >> SHAPE_DIMENSIONS_SHIFT & 3;
}

#endif
