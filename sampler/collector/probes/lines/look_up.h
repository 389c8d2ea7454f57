/* Finds the source lines of the addresses that samples fell in.
 *
 * Debug information can be huge or damaged, so a child reads it, within limits on time and memory.
 * What it does not get to is tried again for the next profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LOOK_UP_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LOOK_UP_H

#include "sampler/collector/symbols/symbolizer.h"

void lines_look_up(struct catalog *catalog);

#endif
