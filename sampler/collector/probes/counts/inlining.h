/* Asks a file's debug information whether the compiler also inlined a counted function somewhere.
 * Only then is it known that every call passes its entry. What cannot be read in time is tried
 * again for the next profile. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_INLINING_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_COUNTS_INLINING_H

#include "sampler/collector/probes/counts/tables.h"

void inlining_judge(const struct active_probe *self);

enum doubt inlining_doubt(const struct stored_entry *entry);

#endif
