/* The processes of one run on a node have a leader: the first of them. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_LEADER_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_LEADER_H

#include "sampler/collector/core/state.h"

/* Finds it once, and keeps it in the row. Both are numbers of processes. */
uint32_t leader_of(const struct state *state, uint32_t process);

#endif
