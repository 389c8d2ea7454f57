/* Copies a process's counts into the state. They are sums, so the last copy is enough. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_READER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_READER_H

#include "sampler/collector/core/probe.h"

void counts_read(const struct active_probe *self, struct watch *watch);

#endif
