/* Writes all that the state holds as a node profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_H

#include "common/base/arena.h"
#include "sampler/collector/core/collector.h"

int snapshot_write(const struct collector *collector, struct buffer *out, struct error *err);

/* The message points into the state and `arena`. Fails for lack of memory. */
bool snapshot_describe_function(const struct state *state, const struct stored_function *row,
                                ProfileFunction *function, struct arena *arena);

#endif
