/* Finds the source lines of sampled loops, and what compiled their functions. What an errand does
 * not get to is tried again for the next profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_PLACES_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LOOPS_PLACES_H

#include "sampler/collector/core/probe.h"

void loop_places_look_up(const struct active_probe *self);

#endif
