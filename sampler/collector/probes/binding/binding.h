/* The CPUs on which a process may run. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_BINDING_BINDING_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_BINDING_BINDING_H

#include "sampler/collector/core/watch.h"

/* Brings the row of a living process up to date. */
void binding_note(struct state *state, struct watch *watch);

#endif
