/* `siteprof report --html`: the job's page as one file. */
#ifndef SITEPROF_CLI_JOB_REPORT_HTML_H
#define SITEPROF_CLI_JOB_REPORT_HTML_H

#include "cli/job/subject.h"

/* Takes the link out of `report`, and returns the exit status. */
int report_print_html(const struct subject *subject, json_t *report);

#endif
