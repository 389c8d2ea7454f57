/* Enters a finished MPI call in the ledger: its time, its bytes and its peer. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_COUNT_H
#define SITEPROF_SAMPLER_FULL_MPI_COUNT_H

#include "sampler/full/mpi_handles.h"

#define BYTES_UNKNOWN UINT64_MAX

/* Counts the call and its time alone. That is all there is to one that failed. */
void mpi_count_call(const struct passage *passage);
void mpi_count_success(const struct passage *passage);

/* Says that the bytes of `call` can no longer be exact. */
void mpi_count_lost_bytes(const struct passage *passage, enum mpi_call call);

static inline void mpi_count_in(struct ledger_tally *tally, uint64_t bytes)
{
    tally->messages++;
    tally->bytes += bytes;
}

static inline struct ledger_tally *mpi_count_message(const struct passage *passage,
                                                     enum mpi_call call, uint64_t bytes)
{
    struct ledger_tally *tally =
        mpi_thread_tally(passage->thread, tally_key(TALLY_CALL, call, size_class_of(bytes), 0, 0));

    mpi_count_in(tally, bytes);
    return tally;
}

static inline struct ledger_tally *mpi_count_peer(const struct passage *passage,
                                                  enum tally_kind kind, uint32_t world_rank)
{
    if (world_rank == PEER_UNPLACED)
        return mpi_thread_tally(passage->thread, tally_key(TALLY_UNPLACED, 0, 0, 0, 0));
    return mpi_thread_tally(passage->thread, tally_key(kind, 0, 0, world_rank, 0));
}

#endif
