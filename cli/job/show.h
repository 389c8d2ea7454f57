/* Prints a report, or parts of it. Both return the exit status. */
#ifndef SITEPROF_CLI_JOB_SHOW_H
#define SITEPROF_CLI_JOB_SHOW_H

#include "analysis/report/report.h"

int show_report(const json_t *report, bool as_json, const struct report_options *options);

/* Prints {"runs": [...]} with the fields that `keys` names, up to its NULL. */
int show_fields(const json_t *runs, const char *const keys[]);

#endif
