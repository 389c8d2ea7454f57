/* The collector's life: it is created, does its rounds with glances between them, and ends. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ROUNDS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ROUNDS_H

#include "sampler/collector/core/collector.h"

/* Takes up whatever an earlier collector left in the folder. */
struct collector *collector_create(const struct collector_settings *settings, struct error *err);
void collector_destroy(struct collector *collector);

/* Finds new processes, reads what all have written, and lets go of those that ended. */
void collector_round(struct collector *collector, int task_log_fd);

/* Only looks at the threads that are due for it. */
void collector_glance(struct collector *collector);

#endif
