#include "ingest/db/functions.h"

#include <string.h>

#include "sql.h"

/* Returns 1 if they are this build's. With 0, `err` says why a load is needed. */
static int judge_loaded(const PGresult *loaded, struct error *err)
{
    int revision = (int)db_number(loaded, 0, "revision");
    const char *checksum = db_text(loaded, 0, "checksum");
    const char *altered = db_text(loaded, 0, "altered");

    if (revision > sql_functions_revision)
        return error_set(err,
                         "the database has revision %d of the SQL functions, and this siteprofd "
                         "only %d: upgrade siteprofd",
                         revision, sql_functions_revision);
    if (!checksum || strcmp(checksum, sql_functions_checksum) != 0) {
        error_set(err, "the database has the SQL functions of another build: "
                       "run 'siteprofd migrate'");
        return 0;
    }
    if (altered) {
        error_set(err, "the SQL function %s was changed or dropped: run 'siteprofd migrate'",
                  altered);
        return 0;
    }
    return 1;
}

static int are_current(PGconn *db, struct error *err)
{
    PGresult *loaded = db_query(db, sql_read_function_set, NULL, err);
    int current = loaded ? judge_loaded(loaded, err) : -1;

    PQclear(loaded);
    return current;
}

int functions_check(PGconn *db, struct error *err)
{
    return are_current(db, err) > 0 ? 0 : -1;
}

static int run_files(PGconn *db, struct error *err)
{
    for (int i = 0; i < sql_function_count; i++)
        if (db_run_script(db, sql_functions[i].text, err) < 0)
            return error_set(err, "in sql/functions/%s.sql, %s", sql_functions[i].name, err->text);
    return 0;
}

int functions_load(PGconn *db, bool always, struct error *err)
{
    struct db_params params = {0};
    int current = are_current(db, err);

    if (current < 0)
        return -1;
    if (current && !always)
        return 0;
    db_add_number(&params, sql_functions_revision);
    db_add_text(&params, sql_functions_checksum);
    if (db_run_script(db, sql_begin_load, err) < 0 || run_files(db, err) < 0
        || db_run_script(db, sql_finish_load, err) < 0
        || db_run(db, sql_record_function_set, &params, err) < 0)
        return error_set(err, "nothing was changed: %s", err->text);
    return 1;
}
