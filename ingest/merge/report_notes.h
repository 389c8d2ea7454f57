/* What the questions need of a job's report beside its merged rows, as JSON for store.add_facts().
 * Taking it from the stored report serves jobs whose uploads are gone too. */
#ifndef SITEPROF_INGEST_MERGE_REPORT_NOTES_H
#define SITEPROF_INGEST_MERGE_REPORT_NOTES_H

#include <jansson.h>

/* `report` may be NULL. The caller frees the text, which is NULL for lack of memory. */
char *report_notes(const json_t *report);

#endif
