/* A process in a container that has no writable step's folder cannot post process info, and would
 * be missing from the report without a word. So the collector looks below runtimes, and posts it.
 */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_CONTAINERS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_CONTAINERS_H

#include "sampler/collector/core/collector.h"

void containers_post_hidden(const struct collector *collector);

#endif
