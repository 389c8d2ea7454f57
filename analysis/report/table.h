/* Rows of JSON as a table for people. The report's tables have columns of set widths, and are
 * printed row by row; the command's lists are printed whole, as wide as their cells. */
#ifndef SITEPROF_ANALYSIS_REPORT_TABLE_H
#define SITEPROF_ANALYSIS_REPORT_TABLE_H

#include "analysis/report/column.h"

#define TABLE_MAX_COLUMNS 16

struct table {
    struct page *page;
    const struct column *columns;
    bool is_answer; /* its rows are not from a report: see field_reader */
    bool is_wide;   /* its lines are not cut to the page */
    int nesting;    /* further blanks before the last column */
};

/* The cells of those columns that have neither `field` nor `format`, hidden or not, in order. */
#define GIVEN_CELLS(...) ((const char *const[]){__VA_ARGS__})

void table_heading(const struct table *table);
void table_row(const struct table *table, const json_t *row, const char *const given[]);

/* The heading and the first `most` of `rows`, for a table in which no cell is given. */
void table_print(const struct table *table, const json_t *rows, size_t most);

/* How much of the page is left for the last column. */
int table_room(const struct table *table);

/* Prints an answer's rows on stdout. On a terminal, long texts are cut so that a row fits. */
void table_print_list(const json_t *rows, const struct column *columns);

#endif
