/* Gives a Fortran procedure one name, `module::procedure`, whichever compiler built it. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_FORTRAN_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_FORTRAN_NAMES_H

#include <stdbool.h>

#include "common/base/limits.h"

/* What a file's runtime library tells of its Fortran. */
enum fortran {
    FORTRAN_NOT_SEEN,
    FORTRAN_MAYBE_INTEL,
    FORTRAN_NOT_INTEL, /* so `_mp_` is part of a name, as in second_order_mp_energy */
};

/* Leaves `name` as it is unless it is a Fortran compiler's symbol. */
void fortran_name_tidy(char name[LIMIT_TEXT_BYTES + 1], enum fortran fortran);

#endif
