/* Turns a symbol into the name that the program's author would use. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMES_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/limits.h"
#include "sampler/collector/symbols/fortran_names.h"

/* What the symbol's file is known to be. Without these, `mpi_setup` or `total_` is a C name. */
struct name_origin {
    enum fortran fortran;
    bool mpi;
    bool go;
    bool julia;
    bool has_namesake; /* another symbol there differs from this one only in its serial number */
};

struct name {
    char text[LIMIT_TEXT_BYTES + 1];
    bool openmp_region;
};

void name_tidy(struct name *name, const char *symbol, struct name_origin origin);

/* GCC numbers a procedure that is inside another, as `inner.0`. Returns the length before the dot,
 * or 0 for any other symbol. */
size_t name_before_serial(const char *symbol);

/* Of two symbols for one address: negative if `left` is the better name, positive if `right`. */
int name_compare_aliases(const char *left, const char *right);

bool name_is_mpi_library(const char *file_name);

#endif
