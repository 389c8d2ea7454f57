/* One MPI call on its way through: it is passed on unchanged, and counted when it returns. The
 * wrappers never communicate, since other ranks may not be profiled. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_PASS_H
#define SITEPROF_SAMPLER_FULL_MPI_PASS_H

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_link.h"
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

/* The calls that programs make by the million. Each gets its own copy of all the code in mpi_pass.c
 * and its headers, from which the compiler removes what the table rules out. */
// clang-format off
#define HOT_CALLS(X) \
    X(Send) X(Recv) X(Isend) X(Irecv) X(Sendrecv) X(Wait) X(Waitall) X(Waitany) X(Test) X(Testany) \
    X(Iprobe) X(Barrier) X(Bcast) X(Reduce) X(Allreduce) X(Put) X(Get)
// clang-format on

#define DECLARE_HOT(name)                                                                          \
    int mpi_pass_##name(unsigned spelling, mpi_word *arguments, const void *caller);
HOT_CALLS(DECLARE_HOT)

int mpi_pass_any(enum mpi_call call, unsigned spelling, mpi_word *arguments, const void *caller);

/* `call` is a constant, so this becomes one direct call. */
__attribute__((always_inline)) static inline int mpi_pass(enum mpi_call call, unsigned spelling,
                                                          mpi_word arguments[MPI_ARGUMENTS_MAX],
                                                          const void *caller)
{
#define CHOOSE_HOT(name)                                                                           \
    case CALL_##name:                                                                              \
        return mpi_pass_##name(spelling, arguments, caller);

    switch (call) {
        HOT_CALLS(CHOOSE_HOT)
    default:
        return mpi_pass_any(call, spelling, arguments, caller);
    }
}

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
