/* The exact counts of MPI and file I/O that mode full keeps. They lie at the end of the process's
 * segment, under the same rules (segment.h), so they too survive any death of the process.
 *
 * Times are ticks of the processor's clock, which the collector converts. */
#ifndef SITEPROF_SAMPLER_TRAFFIC_H
#define SITEPROF_SAMPLER_TRAFFIC_H

#include <stdbool.h>

#include "sampler/segment.h"

#define TRAFFIC_FILES 2048
#define TRAFFIC_TALLIES 131072

/* The same numbers as MpiCounting in profile.proto. */
enum traffic_mpi {
    TRAFFIC_MPI_UNSEEN,
    TRAFFIC_MPI_EXACT,
    TRAFFIC_MPI_UNRECOGNISED,
};

/* Some MPI calls do not come through the wrappers. */
#define BYPASS_FOUND 1U
#define BYPASS_SUSPECTED 2U

/* Ways in which a process's file I/O passes the wrappers by. The same numbers as FileBypass in
 * profile.proto. */
enum file_bypass {
    FILE_BYPASS_LIBRARY = 1,
    FILE_BYPASS_SYSTEM_CALL = 2,
    FILE_BYPASS_ASYNCHRONOUS = 4,
    FILE_BYPASS_INLINED = 8,
    FILE_BYPASS_WIDE = 16,
};

/* In the order of ProfileFile's fields. */
enum file_figure {
    FILE_OPENS,
    FILE_READS,
    FILE_READ_BYTES,
    FILE_READ_TICKS,
    FILE_WRITES,
    FILE_WRITTEN_BYTES,
    FILE_WRITE_TICKS,
    FILE_OTHER_TICKS,
    FILE_TINY_WRITES,
    FILE_TINY_TICKS,
    FILE_FIGURES
};

/* All threads add to it. Two threads may list one path twice. */
struct file_counts {
    _Atomic uint64_t figures[FILE_FIGURES];
    uint32_t scratch; /* written to make the page real */
    _Atomic uint32_t ready;
    char path[424];
};

enum tally_kind {
    TALLY_NONE,
    TALLY_CALL, /* of a call and a size class; for a collective also its ranks and duration class */
    TALLY_BYTES_LOST, /* of a call: some of its bytes could not be found out */
    TALLY_SENT,       /* to a world rank */
    TALLY_FETCHED,    /* from a world rank */
    TALLY_UNPLACED,   /* to or from a peer that is not known */
};

/* Only one thread at a time adds to it, so it has a cache line to itself. Several may have one
 * key. */
struct tally_counts {
    _Alignas(64) _Atomic uint64_t key; /* written last */
    uint64_t calls;
    uint64_t ticks;
    uint64_t rough_ns; /* of the calls that were not timed in ticks */
    uint64_t messages;
    uint64_t bytes;
    uint32_t scratch;
};

struct traffic_counts {
    _Atomic uint32_t file_count; /* both are of the places claimed */
    _Atomic uint32_t tally_count;
    _Atomic uint32_t mpi;
    uint32_t world_rank;
    uint32_t world_size;
    _Atomic uint32_t mpi_bypass;
    _Atomic uint32_t file_bypass;
    uint32_t scratch;
    uint64_t owner;                                        /* as a slot has it */
    _Alignas(512) struct file_counts files[TRAFFIC_FILES]; /* the first stands for all unlisted */
    struct tally_counts tallies[TRAFFIC_TALLIES];
};

_Static_assert(sizeof(struct file_counts) == 512, "a file's row must not cross a page");

static inline size_t traffic_offset(void)
{
    return segment_size(LIMIT_THREADS);
}

static inline size_t traffic_end(void)
{
    return traffic_offset() + sizeof(struct traffic_counts);
}

/* A duration class is a duration, to within a factor of 1.5. `ranks` is a peer's rank, or a number
 * of them. */
static inline uint64_t tally_key(enum tally_kind kind, unsigned call, unsigned size_class,
                                 uint32_t ranks, unsigned duration_class)
{
    return (uint64_t)kind << 56 | (uint64_t)call << 48 | (uint64_t)size_class << 40
           | (uint64_t)ranks << 8 | duration_class;
}

static inline enum tally_kind tally_key_kind(uint64_t key)
{
    return (enum tally_kind)(key >> 56);
}

static inline unsigned tally_key_size_class(uint64_t key)
{
    return key >> 40 & 0xff;
}

static inline uint32_t tally_key_ranks(uint64_t key)
{
    return (uint32_t)(key >> 8);
}

static inline unsigned tally_key_duration_class(uint64_t key)
{
    return key & 0xff;
}

static inline unsigned size_class_of(uint64_t bytes)
{
    unsigned bits = bytes ? 64 - (unsigned)__builtin_clzll(bytes) : 0;

    return bits < LIMIT_SIZE_CLASSES ? bits : LIMIT_SIZE_CLASSES - 1;
}

#define DURATION_CLASS_ROUGH 0 /* of the calls whose own durations are not known */

static inline unsigned duration_class_of(uint64_t ticks)
{
    unsigned top = 63 - (unsigned)__builtin_clzll(ticks | 2);

    return 2 * top + (ticks >> (top - 1) & 1);
}

#endif
