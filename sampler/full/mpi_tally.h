/* Adds to the tallies of a call or a peer. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_TALLY_H
#define SITEPROF_SAMPLER_FULL_MPI_TALLY_H

#include "sampler/full/mpi_handles.h"

#define BYTES_UNKNOWN UINT64_MAX

static inline struct tally_counts *mpi_call_tally(struct mpi_thread *thread, enum mpi_call call,
                                                  unsigned size_class)
{
    struct tally_counts **tally = &thread->by_size[call][size_class];

    if (SELDOM(!*tally))
        *tally = mpi_thread_tally(thread, tally_key(TALLY_CALL, call, size_class, 0, 0));
    return *tally;
}

static inline void mpi_count_time(const struct passage *passage, struct tally_counts *tally)
{
    tally->calls++;
    if (passage->timing.rough)
        tally->rough_ns += passage->timing.value;
    else
        tally->ticks += passage->timing.value;
}

/* The call and its time alone. That is all there is to one that failed. */
static inline void mpi_count_call(const struct passage *passage)
{
    mpi_count_time(passage, mpi_call_tally(passage->thread, passage->call, 0));
}

/* Says that the bytes of `call` can no longer be exact. */
static inline void mpi_count_lost_bytes(const struct passage *passage, enum mpi_call call)
{
    mpi_thread_tally(passage->thread, tally_key(TALLY_BYTES_LOST, call, 0, 0, 0));
}

static inline void mpi_count_in(struct tally_counts *tally, uint64_t bytes)
{
    tally->messages++;
    tally->bytes += bytes;
}

static inline struct tally_counts *mpi_count_message(const struct passage *passage,
                                                     enum mpi_call call, uint64_t bytes)
{
    struct tally_counts *tally = mpi_call_tally(passage->thread, call, size_class_of(bytes));

    mpi_count_in(tally, bytes);
    return tally;
}

static inline struct tally_counts *mpi_count_peer(const struct passage *passage,
                                                  enum tally_kind kind, uint32_t world_rank)
{
    if (world_rank == PEER_UNPLACED)
        return mpi_thread_tally(passage->thread, tally_key(TALLY_UNPLACED, 0, 0, 0, 0));
    return mpi_thread_tally(passage->thread, tally_key(kind, 0, 0, world_rank, 0));
}

#endif
