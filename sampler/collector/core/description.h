/* Writes the process info of a process that has no sampler to do so, from what /proc tells. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_DESCRIPTION_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_DESCRIPTION_H

#include "common/inject/process_info.h"
#include "sampler/collector/core/collector.h"

/* Fills in what process_info_describe() does, and why the sampler is not in the process. */
void description_read(const struct collector *collector, int process_fd, struct process_info *info);

#endif
