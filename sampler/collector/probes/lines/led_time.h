/* Scales the time of sampled addresses as the profile's calls were scaled. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LED_TIME_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_LINES_LED_TIME_H

#include "sampler/collector/core/probe.h"

/* The CPU time at calls of a leader and its followers. */
struct led_time {
    double sampled_ns;
    double fitted_ns; /* as the profile has it, fitted to what the kernel measured */
};

/* By the leader's number. NULL without memory. */
struct led_time *led_times_sum(const struct state *state, const NodeProfile *profile,
                               struct arena *arena);

uint64_t led_time_fit(const struct led_time *sum, uint64_t cpu_ns);

#endif
