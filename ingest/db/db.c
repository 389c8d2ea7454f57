#include "ingest/db/db.h"

#include <assert.h>
#include <inttypes.h>
#include <libpq-events.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ingest/json_memory.h"

#define PREPARED_MAX 64
#define STATEMENT_NAME_SIZE 16
#define SQLSTATE_CANCELED "57014"
#define SQLSTATE_DISK_FULL "53100"
#define SQLSTATE_READ_ONLY "25006"

enum {
    FORMAT_TEXT,
    FORMAT_BINARY
};

void db_add_text(struct db_params *params, const char *text)
{
    assert(params->count < DB_PARAMS_MAX);
    params->values[params->count++] = text;
}

void db_add_number(struct db_params *params, int64_t number)
{
    char *digits = params->digits[params->count];

    db_add_text(params, digits);
    snprintf(digits, sizeof params->digits[0], "%" PRId64, number);
}

void db_add_number_if(struct db_params *params, bool known, int64_t number)
{
    if (known)
        db_add_number(params, number);
    else
        db_add_text(params, NULL);
}

void db_add_bool(struct db_params *params, bool value)
{
    db_add_text(params, value ? "true" : "false");
}

void db_add_bytes(struct db_params *params, const void *data, size_t size)
{
    db_add_text(params, data ? data : "");
    params->lengths[params->count - 1] = (int)size;
    params->formats[params->count - 1] = FORMAT_BINARY;
}

static int explain(const char *what, const char *message, struct error *err)
{
    return error_set(err, "%s (%.*s)", what, (int)strcspn(message, "\n"), message);
}

int db_fail(PGconn *db, const PGresult *result, struct error *err)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE) ?: "";

    if (strcmp(state, SQLSTATE_CANCELED) == 0)
        return error_set(err, DB_TOO_SLOW);
    if (strcmp(state, SQLSTATE_DISK_FULL) == 0)
        return explain(DB_DISK_FULL, PQerrorMessage(db), err);
    if (strcmp(state, SQLSTATE_READ_ONLY) == 0)
        return explain(DB_READ_ONLY, PQerrorMessage(db), err);
    return explain("the database failed", PQerrorMessage(db), err);
}

/* libpq gives no code for a host that it passed over. These are its words since 14, and before. */
static void explain_no_connection(const PGconn *db, struct error *err)
{
    const char *message = db ? PQerrorMessage(db) : "out of memory";
    bool read_only = strstr(message, "session is read-only")
                     || strstr(message, "could not make a writable connection");

    explain(read_only ? DB_READ_ONLY : "cannot connect to the database", message, err);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

/* The statements that a connection has prepared, each known by the address of its text. */
struct prepared {
    int count;
    const char *texts[PREPARED_MAX];
};

static int keep_prepared(PGEventId event, void *about, void *unused)
{
    (void)unused;
    if (event == PGEVT_REGISTER) {
        struct prepared *prepared = calloc(1, sizeof *prepared);

        PQsetInstanceData(((PGEventRegister *)about)->conn, keep_prepared, prepared);
        return prepared != NULL;
    }
    if (event == PGEVT_CONNDESTROY)
        free(PQinstanceData(((PGEventConnDestroy *)about)->conn, keep_prepared));
    return true;
}

PGconn *db_connect(const char *conninfo, bool to_write, struct error *err)
{
    /* The site's string overrides what comes before "dbname", and not what follows. */
    const char *keys[] = {
        "connect_timeout",      "tcp_user_timeout", "keepalives_idle", "fallback_application_name",
        "target_session_attrs", "dbname",           "client_encoding", NULL};
    const char *values[] = {"5",      "30000", "30", "siteprofd", to_write ? "read-write" : "any",
                            conninfo, "UTF8",  NULL};
    PGconn *db = PQconnectdbParams(keys, values, true);

    if (PQstatus(db) != CONNECTION_OK
        || !PQregisterEventProc(db, keep_prepared, "prepared", NULL)) {
        explain_no_connection(db, err);
        PQfinish(db);
        return NULL;
    }
    PQsetNoticeProcessor(db, ignore_notice, NULL);
    return db;
}

bool db_is_away(const char *conninfo)
{
    const char *keys[] = {"connect_timeout", "dbname", NULL};
    const char *values[] = {"5", conninfo, NULL};
    PGPing answer = PQpingParams(keys, values, true);

    return answer == PQPING_NO_RESPONSE || answer == PQPING_REJECT;
}

static PGresult *check(PGconn *db, PGresult *result, struct error *err)
{
    ExecStatusType status = PQresultStatus(result);

    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return result;
    db_fail(db, result, err);
    PQclear(result);
    return NULL;
}

static int discard(PGresult *result)
{
    if (!result)
        return -1;
    PQclear(result);
    return 0;
}

static int prepare(PGconn *db, const char *sql, char name[STATEMENT_NAME_SIZE], struct error *err)
{
    struct prepared *prepared = PQinstanceData(db, keep_prepared);
    int number = 0;

    while (number < prepared->count && prepared->texts[number] != sql)
        number++;
    snprintf(name, STATEMENT_NAME_SIZE, "s%d", number);
    if (number < prepared->count)
        return 0;
    assert(number < PREPARED_MAX);
    if (discard(check(db, PQprepare(db, name, sql, 0, NULL), err)) < 0)
        return -1;
    prepared->texts[prepared->count++] = sql;
    return 0;
}

PGresult *db_query(PGconn *db, const char *sql, const struct db_params *params, struct error *err)
{
    static const struct db_params none;
    char name[STATEMENT_NAME_SIZE];
    PGresult *result;

    if (!params)
        params = &none;
    if (prepare(db, sql, name, err) < 0)
        return NULL;
    result = PQexecPrepared(db, name, params->count, params->values, params->lengths,
                            params->formats, FORMAT_TEXT);
    return check(db, result, err);
}

PGresult *db_query_unprepared(PGconn *db, const char *sql, const struct db_params *params,
                              struct error *err)
{
    PGresult *result = PQexecParams(db, sql, params->count, NULL, params->values, params->lengths,
                                    params->formats, FORMAT_TEXT);

    return check(db, result, err);
}

int db_visit(PGconn *db, const char *sql, const struct db_params *params, db_visitor *visit,
             void *context, struct error *err)
{
    char name[STATEMENT_NAME_SIZE];
    PGresult *row;
    bool failed = false;
    int count = 0;

    if (prepare(db, sql, name, err) < 0)
        return -1;
    if (!PQsendQueryPrepared(db, name, params->count, params->values, params->lengths,
                             params->formats, FORMAT_BINARY))
        return db_fail(db, NULL, err);
    PQsetSingleRowMode(db);
    /* The connection is of no use until all rows are read, even after a failure. */
    while ((row = PQgetResult(db))) {
        if (!failed && PQresultStatus(row) == PGRES_SINGLE_TUPLE) {
            failed = visit(context, PQgetvalue(row, 0, 0), (size_t)PQgetlength(row, 0, 0), err) < 0;
            count++;
        } else if (!failed && PQresultStatus(row) != PGRES_TUPLES_OK) {
            failed = db_fail(db, row, err) < 0;
        }
        PQclear(row);
    }
    return failed ? -1 : count;
}

int db_run(PGconn *db, const char *sql, const struct db_params *params, struct error *err)
{
    return discard(db_query(db, sql, params, err));
}

int db_run_script(PGconn *db, const char *sql, struct error *err)
{
    return discard(check(db, PQexec(db, sql), err));
}

/* Our transactions take a lock and must then see what its last holder committed. */
int db_begin(PGconn *db, struct error *err)
{
    return db_run_script(db, "BEGIN ISOLATION LEVEL READ COMMITTED", err);
}

int db_end(PGconn *db, int outcome, struct error *err)
{
    if (outcome >= 0 && json_memory_ran_out())
        outcome = error_set(err, "out of memory for JSON");
    if (outcome >= 0)
        return db_run_script(db, "COMMIT", err) < 0 ? -1 : outcome;
    db_run_script(db, "ROLLBACK", NULL);
    return -1;
}

const char *db_text(const PGresult *result, int row, const char *column)
{
    int number = PQfnumber(result, column);

    assert(number >= 0);
    return PQgetisnull(result, row, number) ? NULL : PQgetvalue(result, row, number);
}

int64_t db_number(const PGresult *result, int row, const char *column)
{
    const char *text = db_text(result, row, column);

    return text ? strtoll(text, NULL, 10) : 0;
}

bool db_bool(const PGresult *result, int row, const char *column)
{
    const char *text = db_text(result, row, column);

    return text && text[0] == 't';
}
