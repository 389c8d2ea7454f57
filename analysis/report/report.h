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

enum report_table {
    REPORT_CALLERS = 1 << 0,
    REPORT_MPI = 1 << 1,
    REPORT_THREADS = 1 << 2,
    REPORT_LINES = 1 << 3,
    REPORT_RANKS = 1 << 4,
    REPORT_NODES = 1 << 5,
    REPORT_TIMELINE = 1 << 6,
    REPORT_MESSAGES = 1 << 9,
    REPORT_FILES = 1 << 10,
    REPORT_REGIONS = 1 << 11,
};

struct report_options {
    bool all;             /* lift the cap on the length, and add every table */
    const char *note;     /* why the report is partial, beyond what the JSON tells; or NULL */
    unsigned tables;      /* to print in place of the report, for its first run */
    const char *function; /* part of the names whose callers are wanted, or NULL */
};

/* Trusts nothing in `report`: whatever it holds, the text is printable. `options` may be NULL. */
void report_print(const json_t *report, const struct report_options *options, FILE *out);

/* `run` is one of a report's. */
void report_print_stacks(const json_t *run, FILE *out);

#endif
