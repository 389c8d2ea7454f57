/* Looks up MPI's symbols, also where MPI is outside the global scope. */
#ifndef SITEPROF_SAMPLER_FULL_MPI_SYMBOL_H
#define SITEPROF_SAMPLER_FULL_MPI_SYMBOL_H

/* The definition behind ours that the code at `caller` can see, or NULL. */
void *mpi_find_symbol(const char *name, const void *caller);

#endif
