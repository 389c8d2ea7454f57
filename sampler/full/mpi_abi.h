/* The two binary interfaces that are known: Open MPI's, and MPICH's, which Intel MPI, MVAPICH and
 * Cray MPICH share. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_ABI_H
#define SITEPROF_SAMPLER_FULL_MPI_ABI_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any argument. The upper half of an int's is undefined. */
typedef uintptr_t mpi_word;

struct open_mpi_status {
    int source;
    int tag;
    int error;
    int cancelled;
    size_t bytes;
};

struct mpich_status {
    uint32_t bytes_low;
    uint32_t bytes_high_and_cancelled;
    int source;
    int tag;
    int error;
};

union mpi_status {
    struct open_mpi_status open_mpi;
    struct mpich_status mpich;
};

/* The calls that the wrappers make themselves. All are local. */
#define MPI_QUESTIONS(X)                                                                           \
    X(Initialized, (int *flag))                                                                    \
    X(Query_thread, (int *level))                                                                  \
    X(Finalized, (int *flag))                                                                      \
    X(Comm_rank, (mpi_word comm, int *rank))                                                       \
    X(Comm_size, (mpi_word comm, int *size))                                                       \
    X(Comm_remote_size, (mpi_word comm, int *size))                                                \
    X(Comm_test_inter, (mpi_word comm, int *flag))                                                 \
    X(Comm_group, (mpi_word comm, mpi_word * group))                                               \
    X(Comm_remote_group, (mpi_word comm, mpi_word * group))                                        \
    X(Win_get_group, (mpi_word window, mpi_word * group))                                          \
    X(Group_translate_ranks,                                                                       \
      (mpi_word group, int count, const int *ranks, mpi_word other, int *found))                   \
    X(Group_free, (mpi_word * group))                                                              \
    X(Type_size_x, (mpi_word type, int64_t * size))

struct mpi {
    bool open_mpi;
    _Atomic bool serial; /* no two threads may call it at once */
    mpi_word handle_mask;
    mpi_word world;
    mpi_word comm_null; /* 0 if not known */
    mpi_word in_place;
    mpi_word status_ignore;
    int proc_null;
    _Atomic uint32_t world_size; /* 0 until MPI is initialised */

#define DECLARE(name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    MPI_QUESTIONS(DECLARE)
#undef DECLARE

    const void *identity;
    char version[8192];
};

/* The first MPI that was recognised, or NULL. Calls into any other are only passed on. */
extern struct mpi *_Atomic mpi_counted;

/* Whether `function` is of that MPI, or of a tool that passes the caller's calls on to it. If there
 * is none yet, the function's is tried. */
bool mpi_recognise(const void *function, const void *caller);

/* Learns the process's place in the world. Fails outside MPI_Init and MPI_Finalize. */
bool mpi_join_world(struct mpi *mpi);

struct receipt {
    bool arrived; /* a message did; for a file only the bytes have a meaning */
    uint64_t bytes;
};

static inline struct receipt mpi_receipt(const struct mpi *mpi, mpi_word statuses, size_t index)
{
    const struct open_mpi_status *open_mpi = (const struct open_mpi_status *)statuses + index;
    const struct mpich_status *mpich = (const struct mpich_status *)statuses + index;

    if (mpi->open_mpi)
        return (struct receipt){open_mpi->source >= 0 && !open_mpi->cancelled, open_mpi->bytes};
    return (struct receipt){mpich->source >= 0 && !(mpich->bytes_high_and_cancelled & 1),
                            (uint64_t)(mpich->bytes_high_and_cancelled >> 1) << 32
                                | mpich->bytes_low};
}

struct envelope {
    int source;
    int tag;
};

static inline struct envelope mpi_envelope(const struct mpi *mpi, mpi_word statuses, size_t index)
{
    const struct open_mpi_status *open_mpi = (const struct open_mpi_status *)statuses + index;
    const struct mpich_status *mpich = (const struct mpich_status *)statuses + index;

    if (mpi->open_mpi)
        return (struct envelope){open_mpi->source, open_mpi->tag};
    return (struct envelope){mpich->source, mpich->tag};
}

#endif
