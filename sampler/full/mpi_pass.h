/* One MPI call on its way through: it is passed on unchanged, and counted when it returns. The
 * wrappers never communicate, since other ranks may not be profiled. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_PASS_H
#define SITEPROF_SAMPLER_FULL_MPI_PASS_H

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_link.h"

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

#endif
