/* Follows the requests whose bytes come later: a receive's are known when it completes, and a
 * persistent send's go each time it is started. Any thread may complete another's request. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_REQUESTS_H
#define SITEPROF_SAMPLER_FULL_MPI_REQUESTS_H

#include "sampler/full/mpi_pass.h"

/* These three take the call's NEW_REQUEST. MPI reuses handles, so one that is of no interest must
 * be declared too. */
void mpi_requests_add_receive(const struct passage *passage);
void mpi_requests_add_send(const struct passage *passage, uint32_t world_rank, uint64_t bytes);
void mpi_requests_add_other(const struct passage *passage);

void mpi_requests_forget(mpi_word handle);

/* Notes which of the call's REQUESTS are followed, since the call may overwrite them. */
void mpi_requests_before(struct passage *passage);

/* One of these follows if that found any, and the call succeeded. */
void mpi_requests_count_completed(const struct passage *passage);
void mpi_requests_count_started(const struct passage *passage);

#endif
