/* Reads a trace's files. Their user may have written anything into them. */
#ifndef SITEPROF_CLI_TRACE_READ_H
#define SITEPROF_CLI_TRACE_READ_H

#include "cli/trace/trace.h"

int trace_read(struct trace *trace, const struct trace_source *source, struct error *err);

#endif
