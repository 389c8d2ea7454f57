/* Finds the processes of the step that have no file, by following the tree below its tasks, and
 * posts process info for them. A process that has been seen stays known when its parent ends. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_DISCOVERY_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_DISCOVERY_H

#include "sampler/collector/core/collector.h"

struct discovery *discovery_create(void);
void discovery_destroy(struct discovery *discovery);

/* After the round's new files have been introduced. Returns whether it posted any. */
bool discovery_post_unwatched(struct collector *collector);

#endif
