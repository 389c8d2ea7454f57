/* Converts the ticks in which the wrappers of mode full measure time. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_TICKS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRAFFIC_TICKS_H

#include <stdint.h>

/* The first call takes 2 ms, to measure their rate. No result exceeds a process's longest life. */
uint64_t ticks_to_ns(uint64_t ticks);

#endif
