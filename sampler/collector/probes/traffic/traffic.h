/* The counts of mode full on their way into a profile. A living process's are read from its segment
 * for each snapshot. When it ends they are packed into the state. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_TRAFFIC_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_TRAFFIC_H

#include "common/base/arena.h"
#include "profile.pb-c.h"
#include "sampler/collector/core/watch.h"

/* For a process that has a row and a segment, and has ended. */
void traffic_keep(struct state *state, const struct watch *watch);

void traffic_add_to_snapshot(const struct collector *collector, NodeProfile *profile,
                             struct arena *arena);

#endif
