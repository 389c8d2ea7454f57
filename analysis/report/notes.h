/* The text report's labelled sentences as fields of the report, so that the pages say the same in
 * the same words. They are added when a report is read, and never stored. */
#ifndef SITEPROF_ANALYSIS_REPORT_NOTES_H
#define SITEPROF_ANALYSIS_REPORT_NOTES_H

#include <jansson.h>

/* Gives the report and each run its `notes`. Fails only if memory runs out. */
int report_add_notes(json_t *report);

#endif
