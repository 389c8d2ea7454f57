/* The sizes of datatypes, and the world ranks behind communicators and windows. Each thread asks
 * MPI once, and forgets the answer when any thread frees the handle.
 *
 * MPI is asked only after a call has succeeded with that handle, so a wrong one fails in the
 * program's own call and in no other. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_HANDLES_H
#define SITEPROF_SAMPLER_FULL_MPI_HANDLES_H

#include "sampler/full/mpi_passage.h"
#include "sampler/full/mpi_thread.h"

#define PEER_UNPLACED UINT32_MAX

extern _Atomic uint64_t mpi_handles_freed;

/* Call before the handle is freed. */
void mpi_handles_note_free(mpi_word handle);

/* Call before an MPI call if the thread's frees_seen lags behind mpi_handles_freed. */
void mpi_handles_catch_up(struct mpi_thread *thread);

/* The next two take a copy, so that the caller's passage can stay in registers. */

/* `role` is TYPE, COMM or WINDOW. NULL if another thread has freed the handle meanwhile. The answer
 * lasts until the next question. */
const struct known_handle *mpi_handles_learn(struct passage passage, enum role role,
                                             mpi_word handle);

/* The world rank of the call's PEER, or PEER_UNPLACED. */
uint32_t mpi_handles_world_rank(struct passage passage);

/* The handle's place, or the free one where it belongs. */
static inline struct known_handle *mpi_handles_place(struct mpi_thread *thread, mpi_word handle)
{
    size_t at = scatter_briefly(handle, KNOWN_BITS);

    while (SELDOM(thread->known[at].handle != handle) && thread->known[at].handle != 0)
        at = (at + 1) % KNOWN_HANDLES;
    return &thread->known[at];
}

static inline const struct known_handle *mpi_handles_know(const struct passage *passage,
                                                          enum role role, mpi_word handle)
{
    const struct known_handle *known = mpi_handles_place(passage->thread, handle);

    return SELDOM(!known->valid) ? mpi_handles_learn(*passage, role, handle) : known;
}

/* The call's communicator or window. */
static inline const struct known_handle *mpi_handles_group(const struct passage *passage)
{
    enum role role = passage_has(passage, COMM) ? COMM : WINDOW;

    return mpi_handles_know(passage, role, passage_handle(passage, role));
}

#endif
