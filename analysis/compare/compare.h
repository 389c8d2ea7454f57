/* Why one run took longer than another: docs/regressions.md describes the JSON. */
#ifndef SITEPROF_ANALYSIS_COMPARE_COMPARE_H
#define SITEPROF_ANALYSIS_COMPARE_COMPARE_H

#include <jansson.h>
#include <stdio.h>

#include "common/base/error.h"

struct compared {
    const json_t *report;
    size_t run; /* from 1; 0 for the largest, or for the one most like the other side's */
};

json_t *compare_runs(struct compared a, struct compared b, struct error *err);

/* compare_text.c. Trusts nothing in `comparison`. */
void compare_print(const json_t *comparison, size_t most_rows, FILE *out);

#endif
