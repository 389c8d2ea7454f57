/* A process's timeline: where its main thread was at evenly spaced ticks. When they fill their row,
 * every other one goes and the spacing doubles, so a week takes the room of a minute. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TIMELINE_TIMELINE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TIMELINE_TIMELINE_H

#include "profile.pb-c.h"
#include "sampler/collector/core/watch.h"

/* Only one process is read at a time: its main thread's samples wait for timeline_update(). */
void timeline_add_sample(uint32_t call, uint64_t cpu_ns);
void timeline_update(struct state *state, struct watch *watch);

/* The message points into the row. */
void timeline_describe(struct timeline_row *row, ProfileTimeline *timeline);

#endif
