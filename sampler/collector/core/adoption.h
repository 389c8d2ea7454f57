/* Makes the segment of a process that has only process info, so that it is sampled from outside. We
 * then write that segment as its sampler would have, and all else treats it like any other. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ADOPTION_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ADOPTION_H

#include "sampler/collector/core/watch.h"

/* For a living process with no segment. Returns whether its file has become one. Until its program
 * has begun nothing is decided, and it may be asked again. */
bool adoption_try(struct collector *collector, struct watch *watch);

#endif
