/* Finds the function that an MPI call would have reached without us. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_LINK_H
#define SITEPROF_SAMPLER_FULL_MPI_LINK_H

#include <stdatomic.h>
#include <stdint.h>

#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_symbol.h"

/* A link is a function's address, or 0 if there is none, with these marks. */
#define LINK_KNOWN (1ULL << 63)
#define LINK_COUNTED (1ULL << 62)
#define LINK_NARROWED (1ULL << 61) /* NAME stands in for a NAME_c that this MPI lacks */
#define LINK_TRACED (1ULL << 60)   /* in place of LINK_COUNTED, which so needs no further test */
#define LINK_ADDRESS (LINK_TRACED - 1)

/* The links that hold for every caller, since the function is in the global scope. */
extern _Atomic uint64_t mpi_global_links[CALL_COUNT][SPELLINGS];

uint64_t mpi_link_for_caller(enum mpi_call call, unsigned spelling, const mpi_word *arguments,
                             const void *caller);

static inline uint64_t mpi_link(enum mpi_call call, unsigned spelling, const mpi_word *arguments,
                                const void *caller)
{
    return mpi_global_links[call][spelling]
               ?: mpi_link_for_caller(call, spelling, arguments, caller);
}

/* For when files are loaded, or unloaded. */
void mpi_forget_links(bool global_too);

#endif
