/* A report as compact text. It is what json_dumps() gives with REPORT_JSON_FLAGS, several times as
 * quickly: that spends most of a small job's merge in printf() and in looking for cycles. */
#ifndef SITEPROF_INGEST_JSON_TEXT_H
#define SITEPROF_INGEST_JSON_TEXT_H

#include <jansson.h>

/* `json` must not hold itself. The caller frees the text, which is NULL for lack of memory, and if
 * `json` is. */
char *json_text(const json_t *json);

#endif
