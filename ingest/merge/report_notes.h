/* What the questions need of a job's report beside its merged rows, as JSON for store.add_facts().
 * A merge leaves it beside the report for the next batch of rollups, which is much cheaper than
 * parsing that. Any later batch takes it from the stored report, as the uploads may be gone. */
#ifndef SITEPROF_INGEST_MERGE_REPORT_NOTES_H
#define SITEPROF_INGEST_MERGE_REPORT_NOTES_H

#include <jansson.h>

/* `report` may be NULL. The caller frees the text, which is NULL for lack of memory. */
char *report_notes(const json_t *report);

#endif
