/* Writing the fields of the report's JSON. Private to common/report/. */
#ifndef SITEPROF_COMMON_REPORT_FIELDS_H
#define SITEPROF_COMMON_REPORT_FIELDS_H

#include <jansson.h>

#include "common/analysis/job.h"

/* An object or array in the making. Once memory runs out `json` is NULL and stays so, and whatever
 * is given a NULL fails in turn, so only the outermost result needs a check. */
struct fields {
    json_t *json;
};

/* These two take over `value`. */
void put_json(struct fields *object, const char *key, json_t *value);
void put_item(struct fields *array, json_t *value);

void put_count(struct fields *object, const char *key, uint64_t count);

/* NAN becomes null, and so does an empty or NULL text. */
void put_figure(struct fields *object, const char *key, double value);
void put_text(struct fields *object, const char *key, const char *text);
void put_ending(struct fields *object, struct ending ending);

json_t *figure_to_json(double value);

/* Lists at most `max_functions` and `max_ranks`. */
json_t *run_to_json(const struct run *run, size_t max_functions, size_t max_ranks);

#endif
