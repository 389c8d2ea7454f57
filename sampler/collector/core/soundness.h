/* Checks a state that was taken up from a file: a job of root's own can reach even that. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_SOUNDNESS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_SOUNDNESS_H

#include "sampler/collector/core/state.h"

/* Whether the core's rows refer only to rows that exist, and never in a circle. */
bool state_is_sound(const struct state *state);

#endif
