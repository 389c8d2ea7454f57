/* What is known of one MPI call while it passes through (mpi_pass.h), and its arguments by role. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_PASSAGE_H
#define SITEPROF_SAMPLER_FULL_MPI_PASSAGE_H

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_table.h"
#include "sampler/full/stopwatch.h"

/* Keeps a function out of the calls that mpi_pass.c has compiled whole. */
#define RARE __attribute__((noinline, cold))

/* Moves a branch out of the common path. */
#define SELDOM(condition) __builtin_expect(!!(condition), 0)

struct passage {
    const struct mpi *mpi;
    struct mpi_thread *thread;
    enum mpi_call call;
    bool wide; /* its counts have 64 bits */
    mpi_word *arguments;
    struct timing timing;
    size_t requests; /* how many mpi_requests_before() has noted */
};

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
