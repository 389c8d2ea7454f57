/* The groups that SITEPROF_FUNCTIONS can name. Their members are known by their symbols alone, so
 * it does not matter what a library's file is called, or whether it is linked into the program. */
#ifndef SITEPROF_SAMPLER_COUNTS_GROUPS_H
#define SITEPROF_SAMPLER_COUNTS_GROUPS_H

#include <stdbool.h>
#include <stdint.h>

enum function_group {
    FUNCTIONS_UNGROUPED,
    FUNCTIONS_BLAS,
    FUNCTIONS_FFTW,
    FUNCTIONS_HDF5,
    FUNCTIONS_NETCDF,
    FUNCTIONS_PETSC,
};

/* Where a routine of BLAS has its matrix sizes: in `count` arguments from number `first` on. */
struct size_arguments {
    uint8_t first : 3;
    uint8_t count : 2;
    uint8_t by_value : 1;
};

enum function_group group_named(const char *word);
enum function_group group_of_symbol(const char *symbol);

/* The count is 0 for any other symbol. */
struct size_arguments group_size_arguments(const char *symbol);

#endif
