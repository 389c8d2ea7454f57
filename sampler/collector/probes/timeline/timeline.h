/* A process's timeline: where its main thread was at evenly spaced ticks and, if that was
 * blocked, where another thread was. When they fill their row, every other one goes and the spacing
 * doubles, so a week takes the room of a minute. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TIMELINE_TIMELINE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TIMELINE_TIMELINE_H

#include "sampler/collector/core/probe.h"

extern const struct probe timeline_probe;

#endif
