/* What a thread that calls MPI keeps to itself, so that counting needs no lock and no atomic
 * instruction. When the thread ends, the next one takes it over. No memory here is ever unmapped:
 * a user-level thread may still point to it. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_THREAD_H
#define SITEPROF_SAMPLER_FULL_MPI_THREAD_H

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_table.h"
#include "sampler/full/stopwatch.h"
#include "sampler/full/trace_writer.h"
#include "sampler/preload/next.h"
#include "sampler/traffic.h"

#define KNOWN_BITS 8
#define KNOWN_HANDLES (1 << KNOWN_BITS)

/* What MPI said of a datatype, a communicator or a window. */
struct known_handle {
    mpi_word handle;
    bool valid;
    bool inter;
    bool traced;     /* the thread's ring has described it */
    uint32_t serial; /* no other handle of this thread has had it */
    int64_t size;    /* a datatype's bytes, or the ranks in the caller's group */
    int rank;
    int peers; /* the ranks that can be addressed */
};

struct tally_entry {
    uint64_t key;
    struct tally_counts *tally;
};

/* Open addressing, at most half full. */
struct tally_index {
    size_t mask;
    size_t count;
    struct tally_entry entries[];
};

struct mpi_thread {
    struct stopwatch stopwatch;
    const uint64_t *mark; /* of the mapping that has its tallies (guard.h) */
    uint64_t owner;
    struct tally_index *index;
    struct tally_entry *routes; /* a cache of peers' tallies, by serial and rank */
    size_t route_mask;
    uint64_t frees_seen;
    uint32_t known_count;
    uint32_t last_serial;
    uint64_t last_ticket;
    void *scratch;
    size_t scratch_size;
    struct mpi_thread *older;
    _Atomic bool in_use;
    struct tally_counts spare; /* takes what has no room in the traffic counts */
    struct known_handle known[KNOWN_HANDLES];

    /* Short cuts past the index: each collective's latest duration class, and the tallies that have
     * none. */
    struct tally_entry latest_tally[CALL_COUNT];
    struct tally_counts *by_size[CALL_COUNT][LIMIT_SIZE_CLASSES];

    struct trace_writer trace;
};

extern THREAD_LOCAL struct mpi_thread *mpi_thread_self;

/* Sets mpi_thread_self and returns it. NULL if the thread's calls cannot be counted now. */
struct mpi_thread *mpi_thread_begin(struct mpi *mpi);

/* The tallies of the parent are not mapped in a child. */
void mpi_thread_reset_after_fork(void);

/* Room that lasts until the thread's next MPI call, or NULL. */
void *mpi_thread_grow_scratch(struct mpi_thread *thread, size_t size);

struct tally_counts *mpi_thread_add_tally(struct mpi_thread *thread, uint64_t key);

static inline size_t scatter(uint64_t key)
{
    return (key ^ key >> 32) * 0x9e3779b97f4a7c15ULL >> 32;
}

/* A cheaper one, of `bits` bits, for a number that differs from others in its lower half. */
static inline uint32_t scatter_briefly(uint64_t number, unsigned bits)
{
    return (uint32_t)number * 0x9e3779b1U >> (32 - bits);
}

/* The key's entry, or the free one where it belongs. */
static inline struct tally_entry *tally_index_find(struct tally_index *index, uint64_t key)
{
    size_t at = scatter(key) & index->mask;

    while (index->entries[at].key != key && index->entries[at].key != 0)
        at = (at + 1) & index->mask;
    return &index->entries[at];
}

/* Never NULL. */
static inline struct tally_counts *mpi_thread_tally(struct mpi_thread *thread, uint64_t key)
{
    return tally_index_find(thread->index, key)->tally ?: mpi_thread_add_tally(thread, key);
}

#endif
