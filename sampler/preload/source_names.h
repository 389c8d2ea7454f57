/* The process's side of the area of sources (sources.h). It runs in the signal handler, within
 * guard_run() and after a check of the segment. */
#ifndef SITEPROF_SAMPLER_PRELOAD_SOURCE_NAMES_H
#define SITEPROF_SAMPLER_PRELOAD_SOURCE_NAMES_H

#include "sampler/interpreters/target.h"

/* Whether the area can be used in this sample. The first call opens it. */
bool source_names_prepare(void);

/* The offset of the function's record, which is written if it is new; 0 if there is no room. */
uint32_t source_names_offset(const struct source_function *function);

#endif
