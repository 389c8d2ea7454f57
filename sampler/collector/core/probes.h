/* Gives the probes of the table their room, and calls their hooks; see probe.h. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_PROBES_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_PROBES_H

#include "sampler/collector/core/probe.h"

/* Tells in `layout`, which starts from {0}, what the state must hold for them. Sets errno. */
int probes_create(struct collector *collector, struct state_layout *layout);
void probes_release(struct collector *collector);

void probes_add_sample(const struct collector *collector, struct watch *watch,
                       const struct cpu_sample *sample);
void probes_add_blocked(const struct collector *collector, struct watch *watch,
                        const struct looks *looks);

/* After each reading of a sampled process's threads. */
void probes_update(const struct collector *collector, struct watch *watch);
void probes_release_process(const struct collector *collector, struct watch *watch);

void probes_after_round(const struct collector *collector);

void probes_glance(const struct collector *collector);
void probes_before_snapshot(const struct collector *collector);
bool probes_to_snapshot(const struct collector *collector, NodeProfile *profile,
                        struct arena *arena);

#endif
