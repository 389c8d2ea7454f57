/* Moves samples from a process's rings into the state. The rings may hold anything. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_RINGS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_RINGS_H

#include "sampler/collector/core/frames.h"

/* A frame as the process wrote it, in a ring or in an add-on's area. */
struct frame ring_read_frame(struct collector *collector, struct watch *watch, uint64_t word);

void ring_drain(struct collector *collector, struct watch *watch, uint32_t slot_index);

/* Whether a ring is a quarter full. */
bool rings_are_filling(const struct watch *watch);

#endif
