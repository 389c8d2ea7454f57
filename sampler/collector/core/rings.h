/* Moves samples from a process's rings into the state. The rings may hold anything. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_RINGS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_RINGS_H

#include "sampler/collector/core/watch.h"

void ring_drain(struct collector *collector, struct watch *watch, uint32_t slot_index);

/* Whether a ring is a quarter full. */
bool rings_are_filling(const struct watch *watch);

#endif
