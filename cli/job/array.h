/* `siteprof report` for the id of a job array: one report over its tasks.
 *
 * An array's id is also the job id of one of its tasks. The text is the array's alone, but the JSON
 * stays that task's report, with the array's in a field `array`. */
#ifndef SITEPROF_CLI_JOB_ARRAY_H
#define SITEPROF_CLI_JOB_ARRAY_H

#include "analysis/report/report.h"
#include "cli/job/subject.h"

/* Whether the subject is a bare number, which only the server can tell from an array's id. */
bool array_may_be_meant(const struct subject *subject);

/* Prints the array's report, or the job's if it is no array. Returns the exit status. */
int array_report_or_job(const struct subject *subject, bool as_json,
                        const struct report_options *options);

#endif
