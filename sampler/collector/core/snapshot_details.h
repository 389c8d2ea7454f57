/* Adds what details.h measured to a profile in the making. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_DETAILS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_DETAILS_H

#include "common/base/arena.h"
#include "profile.pb-c.h"
#include "sampler/collector/core/collector.h"

/* The profile's processes must be the state's. The new messages live in `arena` and point into the
 * state. Without memory, some details are left out. */
void snapshot_add_details(const struct collector *collector, NodeProfile *profile,
                          struct arena *arena);

#endif
