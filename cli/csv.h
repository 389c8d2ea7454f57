/* Rows of JSON as CSV (RFC 4180), in which no user's text can become a spreadsheet's formula. */
#ifndef SITEPROF_CLI_CSV_H
#define SITEPROF_CLI_CSV_H

#include <jansson.h>
#include <stdio.h>

/* Prints a heading and, of each object in `rows`, the fields in `columns`, which ends in NULL. */
void csv_print(const json_t *rows, const char *const *columns, FILE *out);

#endif
