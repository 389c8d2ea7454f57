/* A table's column as data: where its cells come from, and how they are written. */
#ifndef SITEPROF_ANALYSIS_REPORT_COLUMN_H
#define SITEPROF_ANALYSIS_REPORT_COLUMN_H

#include <jansson.h>
#include <stdbool.h>

#include "analysis/report/page.h"

enum cell_kind {
    /* These are shortened to fit. */
    CELL_TEXT,
    CELL_PATH, /* at its start */
    CELL_FUNCTION,

    CELL_LABEL,     /* a text that is never cut, such as a date */
    CELL_PARAGRAPH, /* goes on in the next lines; for the last column */

    /* The rest stand to the right, and are never cut. */
    CELL_FIGURE, /* one that is already written */
    CELL_COUNT,
    CELL_AMOUNT,
    CELL_PERCENT,
    CELL_CHANGE, /* with its sign */
    CELL_RATIO,
    CELL_SECONDS,
    CELL_DURATION,
    CELL_KIB,
    CELL_BYTES,
};

/* A list of them ends with one that has no heading. With neither `field` nor `format`, its cells
 * are given to table_row(). */
struct column {
    const char *heading;
    const char *field; /* a key of the row, or a path such as "self_s.mean" */
    enum cell_kind kind;
    int width;  /* 0 for the rest of the line */
    int indent; /* blanks before it, beyond the one that parts it from its neighbour */
    struct phrase (*format)(const json_t *row); /* if set, it makes the cell instead */
    bool blank;                                 /* an absent field gives an empty cell, not "n/a" */
    bool hidden;
    bool optional; /* table_print_list() hides it if it is null in every row */
};

/* value_at() for a report, whose keys are checked under the tests, or else answer_value(). */
typedef json_t *field_reader(const json_t *object, const char *key);

/* The cell of a column that has `field` or `format`. It is printable. */
struct phrase column_cell(const struct column *column, const json_t *row, field_reader *read);

/* `text` as a cell of that kind in at most `width` columns, if the kind may be shortened. */
struct phrase cell_shorten(const char *text, enum cell_kind kind, int width);

/* As CELL_AMOUNT writes it. */
struct phrase cell_amount(double amount);

#endif
