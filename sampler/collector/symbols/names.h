/* Turns a symbol into the name that the program's author would use. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMES_H

#include <stdbool.h>

#include "common/base/limits.h"

/* What the symbol's file is known to be. Without these, `mpi_setup` or `total_` is a C name. */
struct name_origin {
    bool fortran;
    bool mpi;
};

struct name {
    char text[LIMIT_TEXT_BYTES + 1];
    bool openmp_region;
};

void name_tidy(struct name *name, const char *symbol, struct name_origin origin);

/* Of two symbols for one address: negative if `left` is the better name, positive if `right`. */
int name_compare_aliases(const char *left, const char *right);

bool name_is_mpi_library(const char *file_name);

#endif
