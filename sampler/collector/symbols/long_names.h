/* Shortens a name that is too long for a profile, as those of C++ templates can be.
 *
 * The innermost template arguments go first, so the scopes and the function's own name stay. The
 * first gap holds a hash of the whole name, which keeps different functions apart:
 *
 *     solver::Kernel<std::tuple<...#6f1c09d2b7a4> >::assemble */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LONG_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LONG_NAMES_H

#include "common/base/limits.h"

/* A name that fits is copied as it is. */
void long_name_fit(char fitted[LIMIT_TEXT_BYTES + 1], const char *name);

#endif
