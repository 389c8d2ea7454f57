/* Tells gfortran's formatted READ and WRITE from the unformatted ones. Both make the same calls,
 * and a stripped runtime has no names inside, so the evidence is the time spent converting numbers.
 */
#ifndef SITEPROF_ANALYSIS_CORE_FORTRAN_IO_H
#define SITEPROF_ANALYSIS_CORE_FORTRAN_IO_H

#include "analysis/core/catalog.h"
#include "profile.pb-c.h"

/* A READ or WRITE that was not seen to convert numbers, and may be of either kind. */
bool fortran_is_statement(const struct known_function *function);
bool fortran_is_formatted(const struct known_function *function);

/* `functions` has each call's function, by call number. Changes those of formatted statements.
 * Returns -1 for lack of memory. */
int fortran_name_formatted(const NodeProfile *profile, struct catalog *catalog,
                           uint32_t *functions);

#endif
