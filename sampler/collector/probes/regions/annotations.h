/* What a program said through siteprof.h: its named regions, and the time for which it stopped
 * sampling. That time is gathered under one mark, like a function's, and taken out of each profile,
 * so that no reader of a profile has to know of it. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_REGIONS_ANNOTATIONS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_REGIONS_ANNOTATIONS_H

#include "common/base/arena.h"
#include "profile.pb-c.h"
#include "sampler/collector/core/watch.h"

/* Copies the segment's figures into the state. They are sums, so the last copy is enough. */
void annotations_update(struct state *state, const struct watch *watch);

/* For a profile that is otherwise complete. Fails for lack of memory. */
bool annotations_describe(const struct state *state, NodeProfile *profile, struct arena *arena);

#endif
