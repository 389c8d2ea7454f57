/* A job's report: JSON made from the analysis (docs/json.md), and text made from that JSON. */
#ifndef SITEPROF_ANALYSIS_REPORT_REPORT_H
#define SITEPROF_ANALYSIS_REPORT_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/core/job.h"

/* Flags for json_dumps() that print the report's rounded figures without binary noise. */
#define REPORT_JSON_FLAGS JSON_REAL_PRECISION(15)

/* Rounds as the JSON does, for whatever else must show the same numbers. */
double report_round(double figure);

/* `url` is the job's page, or NULL. The result does not refer to `job`. */
json_t *report_to_json(const struct job *job, const char *url, struct error *err);

struct report_options {
    bool all;             /* lift the cap on the length, and add every table */
    const char *note;     /* why the report is partial, beyond what the JSON tells; or NULL */
    unsigned tables;      /* to print in place of the report: 1 << index, for report_table_at() */
    const char *function; /* part of the names whose callers are wanted, or NULL */
};

struct page;

/* A longer table, which `siteprof report` prints for the first run on request. */
struct report_table {
    const char *flag; /* without its dashes */
    const char
        *value; /* the name of the flag's optional value, which goes into `function`; or NULL */
    const char *help;
    int position;     /* among the tables, which are printed and listed by rising position */
    const char *key;  /* of the run's field that it rests on */
    const char *lack; /* said if that is empty, null or false */
    void (*print)(struct page *page, const json_t *run, const struct report_options *options);
};

#define REPORT_TABLES_MAX 32

/* NULL after the last one. */
const struct report_table *report_table_at(size_t index);

/* Trusts nothing in `report`: whatever it holds, the text is printable. `options` may be NULL. */
void report_print(const json_t *report, const struct report_options *options, FILE *out);

/* `run` is one of a report's. */
void report_print_stacks(const json_t *run, FILE *out);

#endif
