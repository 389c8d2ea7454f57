/* Statements on one PostgreSQL connection. Values always travel as parameters. */
#ifndef SITEPROF_INGEST_DB_DB_H
#define SITEPROF_INGEST_DB_DB_H

#include <libpq-fe.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define DB_PARAMS_MAX 24

/* Failures with a cure of their own. The text of such a failure holds these words. */
#define DB_TOO_SLOW "the database took too long"
#define DB_DISK_FULL "the database's disk is full"
#define DB_READ_ONLY "the database is read-only"
#define DB_BUSY "no database connection came free"

/* Start from {0} and add $1, $2, ... in order. Texts and bytes are not copied. */
struct db_params {
    int count;
    const char *values[DB_PARAMS_MAX];
    int lengths[DB_PARAMS_MAX];
    int formats[DB_PARAMS_MAX];
    char digits[DB_PARAMS_MAX][24];
};

void db_add_text(struct db_params *params, const char *text); /* NULL is SQL's null */
void db_add_number(struct db_params *params, int64_t number);
void db_add_number_if(struct db_params *params, bool known, int64_t number);
void db_add_bool(struct db_params *params, bool value);
void db_add_bytes(struct db_params *params, const void *data, size_t size);

/* Of several hosts, `to_write` passes over those that are standbys. */
PGconn *db_connect(const char *conninfo, bool to_write, struct error *err);

/* Whether no server takes connections there now, as opposed to one refusing ours. */
bool db_is_away(const char *conninfo);

/* `sql` is one of sql.h's texts, and is prepared at its first use on a connection.
 * The caller clears the result. `params` may be NULL. */
PGresult *db_query(PGconn *db, const char *sql, const struct db_params *params, struct error *err);
/* For a statement whose best plan depends on its parameters. */
PGresult *db_query_unprepared(PGconn *db, const char *sql, const struct db_params *params,
                              struct error *err);
int db_run(PGconn *db, const char *sql, const struct db_params *params, struct error *err);
int db_run_script(PGconn *db, const char *sql, struct error *err);

/* Calls `visit` with the bytes of each row's first column, holding one row at a time.
 * Returns the number of rows. */
typedef int db_visitor(void *context, const void *bytes, size_t size, struct error *err);
int db_visit(PGconn *db, const char *sql, const struct db_params *params, db_visitor *visit,
             void *context, struct error *err);

/* Sets `err` from the connection's latest failure, and returns -1. `result` may be NULL. */
int db_fail(PGconn *db, const PGresult *result, struct error *err);

int db_begin(PGconn *db, struct error *err);
/* Commits if `outcome` is not negative and no memory was lacking (json_memory.h), else rolls back.
 * Returns `outcome`, or -1 if not committed. */
int db_end(PGconn *db, int outcome, struct error *err);

const char *db_text(const PGresult *result, int row, const char *column); /* NULL for null */
int64_t db_number(const PGresult *result, int row, const char *column);   /* 0 for null */
bool db_bool(const PGresult *result, int row, const char *column);

#endif
