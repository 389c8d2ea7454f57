/* `siteprof export` for the formats of a trace: finds its files, reads them and writes them anew.
 */
#ifndef SITEPROF_CLI_TRACE_EXPORT_H
#define SITEPROF_CLI_TRACE_EXPORT_H

#include "cli/job/subject.h"
#include "cli/trace/trace.h"

/* `output` is NULL for stdout. Returns the command's exit status. */
int trace_export(const struct command_line *line, const struct subject *subject,
                 const struct trace_format *format, const char *output);

#endif
