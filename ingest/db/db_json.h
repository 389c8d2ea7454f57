/* A statement's result as JSON. Each function returns NULL for lack of memory. */
#ifndef SITEPROF_INGEST_DB_DB_JSON_H
#define SITEPROF_INGEST_DB_DB_JSON_H

#include <jansson.h>
#include <libpq-fe.h>

/* The names of the columns. */
json_t *db_json_columns(const PGresult *result);

/* An object with a field for each column. Numbers, booleans and JSON stay so, a point in time
 * becomes seconds since the epoch, and the rest is text. */
json_t *db_json_row(const PGresult *result, int row);

#endif
