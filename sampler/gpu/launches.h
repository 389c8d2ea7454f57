/* The host's calls that put work on a GPU. A stack costs more than a launch, so only some launches
 * have theirs taken, at random, and stand for the others. */
#ifndef SITEPROF_SAMPLER_GPU_LAUNCHES_H
#define SITEPROF_SAMPLER_GPU_LAUNCHES_H

#include "sampler/gpu/cupti.h"
#include "sampler/gpu/records.h"

/* Asks CUPTI for those calls. */
void launches_follow(void *subscriber);

void launches_see_call(void *argument, int domain, uint32_t id, const struct traced_call *call);

/* Of the launch with that correlation id. All the kernels of a graph share one. */
struct launch_site launches_find_site(uint32_t correlation);

#endif
