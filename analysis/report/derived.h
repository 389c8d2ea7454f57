/* The fields of a report that follow from its others: each run's number, id and outcome, and the
 * run that is in trouble. The text and the pages take these choices from here, and a report that an
 * earlier release stored gets them as it is read. */
#ifndef SITEPROF_ANALYSIS_REPORT_DERIVED_H
#define SITEPROF_ANALYSIS_REPORT_DERIVED_H

#include <jansson.h>
#include <stdbool.h>

#include "common/base/error.h"

/* Call it again after changing the job's state. Fails only if memory runs out. */
int report_derive(json_t *report);

/* The number of the largest run that crashed, or else of the last that was stopped; or 0. */
size_t report_troubled_run(const json_t *report);

/* A run's number follows its size, and so may change while its job runs. Its id does not. */
bool is_run_id(const char *text);
int report_find_run(const json_t *report, const char *id, size_t *number, struct error *err);

#endif
