/* When a process gets its segment: at its start, or in a fork's child only when it first has
 * something to say, since most exec at once. */
#ifndef SITEPROF_SAMPLER_PRELOAD_OPENING_H
#define SITEPROF_SAMPLER_PRELOAD_OPENING_H

#include "sampler/segment.h"

bool opening_open(void);

/* Opens it if that has not been tried. */
void opening_ensure(void);

/* Does that, and returns the segment if it can be written now. */
struct segment_header *opening_segment(void);

void opening_reset_after_fork(void);

#endif
