/* Moves from one frame's registers to its caller's, by any rules that DWARF can state. */
#ifndef SITEPROF_SAMPLER_UNWIND_STEP_H
#define SITEPROF_SAMPLER_UNWIND_STEP_H

#include "sampler/unwind/cfi.h"
#include "sampler/unwind/cursor.h"

bool step_by_rules(struct cursor *cursor, const struct fde *fde, const struct rules *rules);

#endif
