/* MPI's symbols: their names, where the loader would find them, and what kind of library has them.
 */
#ifndef SITEPROF_SAMPLER_FULL_MPI_SYMBOL_H
#define SITEPROF_SAMPLER_FULL_MPI_SYMBOL_H

#include <stdbool.h>

#include "sampler/full/mpi_table.h"

#define SPELLED_PMPI 1U
#define SPELLED_WIDE 2U
#define SPELLINGS 4

#define MPI_NAME_BYTES 48
#define MPI_IDENTIFYING_CALL "PMPI_Get_library_version"

/* Each wrapper has a number. */
#define MPI_NO_WRAPPER (CALL_COUNT * SPELLINGS)

static inline unsigned mpi_wrapper_number(enum mpi_call call, unsigned spelling)
{
    return call * SPELLINGS + spelling;
}

void mpi_wrapper_name(unsigned wrapper, char name[MPI_NAME_BYTES]);
unsigned mpi_wrapper_named(const char *name);

/* The definition behind ours that the code at `caller` would be bound to now, or NULL. */
void *mpi_find_symbol(const char *name, const void *caller);

/* The same, but for the global scope. */
void *mpi_find_near(const char *name, const void *caller);

/* In the file of `function` alone. */
void *mpi_find_beside(const char *name, const void *function);

enum mpi_provider {
    PROVIDER_MPI,
    PROVIDER_TOOL,  /* it passes calls on to an MPI */
    PROVIDER_STUBS, /* as the serial build of a solver has them */
};

enum mpi_provider mpi_provider_of(const void *function);

#endif
