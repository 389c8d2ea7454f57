/* Rows of JSON as a table for people. On a terminal, long texts are cut so that a row fits. */
#ifndef SITEPROF_CLI_TABLE_H
#define SITEPROF_CLI_TABLE_H

#include <jansson.h>
#include <stdbool.h>

#include "analysis/report/page.h"

#define TABLE_MAX_COLUMNS 16

enum cell_kind {
    CELL_TEXT,
    CELL_PATH, /* is cut at its start */
    CELL_FUNCTION,
    CELL_LABEL,    /* a text that is never cut, such as a date */
    CELL_EXAMPLES, /* the first job's id */

    /* The rest are numbers, and stand to the right. */
    CELL_COUNT,
    CELL_AMOUNT,
    CELL_PERCENT,
    CELL_CHANGE, /* with its sign */
    CELL_RATIO,
    CELL_DURATION,
};

struct column {
    const char *heading;
    const char *field;
    enum cell_kind kind;
    bool optional;                              /* left out if it is null in every row */
    struct phrase (*format)(const json_t *row); /* if set, it makes the cell instead */
};

struct phrase table_amount(double amount);

/* `columns` ends with one that has no heading. */
void table_print(const json_t *rows, const struct column *columns);

#endif
