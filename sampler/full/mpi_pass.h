/* One MPI call on its way through: it is passed on unchanged, and counted when it returns. The
 * wrappers never communicate, since other ranks may not be profiled. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_PASS_H
#define SITEPROF_SAMPLER_FULL_MPI_PASS_H

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_link.h"
#include "sampler/full/stopwatch.h"

/* Keeps a function out of the calls that mpi_pass.c has compiled whole. */
#define RARE __attribute__((noinline, cold))

struct passage {
    const struct mpi *mpi;
    struct mpi_thread *thread;
    enum mpi_call call;
    bool wide; /* its counts have 64 bits */
    mpi_word *arguments;
    struct timing timing;
    size_t requests; /* how many mpi_requests_before() has noted */
};

int mpi_pass(enum mpi_call call, unsigned spelling, mpi_word arguments[MPI_ARGUMENTS_MAX],
             const void *caller);

static inline bool passage_has(const struct passage *passage, enum role role)
{
    return mpi_calls[passage->call].places[role] != 0;
}

static inline mpi_word passage_word(const struct passage *passage, enum role role)
{
    return passage->arguments[mpi_calls[passage->call].places[role] - 1];
}

static inline int passage_int(const struct passage *passage, enum role role)
{
    return (int)passage_word(passage, role);
}

static inline mpi_word passage_handle(const struct passage *passage, enum role role)
{
    return passage_word(passage, role) & passage->mpi->handle_mask;
}

static inline int64_t passage_count(const struct passage *passage, enum role role)
{
    return passage->wide ? (int64_t)passage_word(passage, role) : passage_int(passage, role);
}

/* The handle at `index` in the array that an argument points to. */
static inline mpi_word passage_handle_at(const struct passage *passage, enum role role,
                                         size_t index)
{
    mpi_word array = passage_word(passage, role);

    return passage->mpi->open_mpi ? ((const mpi_word *)array)[index]
                                  : ((const uint32_t *)array)[index];
}

/* Bytes are read from statuses, so MPI is given ours where the program wants none. */
static inline void passage_lend_statuses(struct passage *passage, enum role role, void *room)
{
    if (passage_word(passage, role) == passage->mpi->status_ignore)
        passage->arguments[mpi_calls[passage->call].places[role] - 1] = (mpi_word)room;
}

#endif
