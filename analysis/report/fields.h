/* Writing the fields of the report's JSON. */
#ifndef SITEPROF_ANALYSIS_REPORT_FIELDS_H
#define SITEPROF_ANALYSIS_REPORT_FIELDS_H

#include <jansson.h>

#include "analysis/core/job.h"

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
json_t *amount_to_json(double amount);

/* NAN becomes null. */
void put_amount(struct fields *object, const char *key, double amount);
void put_spread(struct fields *object, const char *key, const struct spread *spread);
void put_imbalance(struct fields *object, const struct imbalance *imbalance);
void put_finding(struct fields *object, const struct finding *finding);

/* How long a run's lists may be. */
struct run_bounds {
    size_t functions; /* and calls, lines and regions */
    size_t ranks;     /* and threads and nodes */
    size_t frames;
    size_t bins; /* of the matrix, each way */
    size_t files;
    bool timeline;
};

/* Indexes into one of the run's lists, rising. */
struct choice {
    size_t *indexes;
    size_t count;
};

/* A run on its way into JSON. */
struct run_json {
    const struct run *run;
    const struct run_bounds *bounds;
    struct choice ranks; /* those in its rank_rows */
};

json_t *run_to_json(const struct run *run, const struct run_bounds *bounds);

#endif
