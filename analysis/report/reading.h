/* Reading a report's JSON, of any release and from any source: a field that is missing or of the
 * wrong type counts as absent. Every read of a report goes through these.
 *
 * A mistyped key would look like an absent field. So under the tests, a key that
 * docs/report.schema.json does not have aborts the program. Only the key is checked, never the
 * report, so a key must come from the code and not from the JSON. */
#ifndef SITEPROF_ANALYSIS_REPORT_READING_H
#define SITEPROF_ANALYSIS_REPORT_READING_H

#include "common/site/answer.h"

/* NULL if absent. */
json_t *value_at(const json_t *object, const char *key);

/* NAN if absent. */
double figure_at(const json_t *object, const char *key);

/* The mean of a spread; NAN if absent. */
double mean_at(const json_t *object, const char *key);

/* 0 if absent, negative or so large that sums could overflow. */
long long count_at(const json_t *object, const char *key);

/* "" if absent. It is not yet printable. */
const char *text_at(const json_t *object, const char *key);

bool text_at_is(const json_t *object, const char *key, const char *text);
bool flag_at(const json_t *object, const char *key);

#endif
