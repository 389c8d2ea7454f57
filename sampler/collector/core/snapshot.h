/* Writes all that the state holds as a node profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_SNAPSHOT_H

#include "sampler/collector/core/collector.h"

int snapshot_write(const struct collector *collector, struct buffer *out, struct error *err);

#endif
