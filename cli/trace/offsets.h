/* Estimates by how much the nodes' clocks differ, from the messages between them. */
#ifndef SITEPROF_CLI_TRACE_OFFSETS_H
#define SITEPROF_CLI_TRACE_OFFSETS_H

#include "cli/trace/trace.h"

/* Fills in what is to be added to each node's times, which is 0 where no message tells against its
 * clock. Fails for lack of memory. */
int offsets_estimate(const struct trace *trace, int64_t *offsets_ns);

#endif
