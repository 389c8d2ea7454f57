/* Hardware counters through PAPI, attached to a process's threads from outside: the job never loads
 * the library, and the collector only on a node that has counters. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTERS_COUNTERS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTERS_COUNTERS_H

#include "profile.pb-c.h"
#include "sampler/collector/core/watch.h"

/* `events` are PAPI's names, comma-separated; "" for the defaults, or "none". The other functions
 * accept a NULL for the counters. */
struct counters *counters_create(const char *events);
void counters_destroy(struct counters *counters);

/* Attaches to new threads, and with `read` adds what all have counted to the process's row. */
void counters_update(struct counters *counters, struct collector *collector, struct watch *watch,
                     bool read);

/* Leaves the process's counters alone from now on, and drops what was counted. */
void counters_give_up(struct counters *counters, struct process_details *row, NoCounters reason);

#endif
