#include "ingest/db/schema.h"

#include <string.h>

#include "ingest/log.h"
#include "sql.h"

static int read_number(PGconn *db, const char *sql, const char *column, struct error *err)
{
    PGresult *result = db_query(db, sql, NULL, err);
    int number = result ? (int)db_number(result, 0, column) : -1;

    PQclear(result);
    return number;
}

/* Returns the version if this daemon knows it, and 0 for an empty database. */
static int read_version(PGconn *db, struct error *err)
{
    int tables = read_number(db, sql_find_migrations, "tables", err);
    int version = tables > 0 ? read_number(db, sql_schema_version, "version", err) : tables;

    if (version > sql_migration_count)
        return error_set(err,
                         "the database has schema %d, and this siteprofd knows only up to %d: "
                         "upgrade siteprofd",
                         version, sql_migration_count);
    return version;
}

int schema_check(PGconn *db, struct error *err)
{
    int version = read_version(db, err);

    if (version < 0)
        return -1;
    if (version < sql_migration_count)
        return error_set(err,
                         "the database has schema %d, and this siteprofd needs %d: "
                         "run 'siteprofd migrate'",
                         version, sql_migration_count);
    return 0;
}

/* In another encoding, one name that it lacks would keep a profile out for ever. */
static int check_encoding(PGconn *db, struct error *err)
{
    const char *encoding = PQparameterStatus(db, "server_encoding");

    if (encoding && strcmp(encoding, "UTF8") != 0)
        return error_set(err,
                         "the database's encoding is %s: "
                         "make one with 'createdb --encoding=UTF8 --template=template0'",
                         encoding);
    return 0;
}

static int apply(PGconn *db, int version, struct error *err)
{
    const struct sql_migration *migration = &sql_migrations[version - 1];
    struct db_params params = {0};

    db_add_number(&params, version);
    db_add_text(&params, migration->name);
    if (db_run_script(db, migration->text, err) < 0
        || db_run(db, sql_record_migration, &params, err) < 0)
        return error_set(err, "nothing was changed: in migration %s, %s", migration->name,
                         err->text);
    return 0;
}

/* Returns the version that it found. */
static int apply_missing(PGconn *db, struct error *err)
{
    int found;

    if (db_run(db, sql_lock_schema, NULL, err) < 0 || (found = read_version(db, err)) < 0)
        return -1;
    for (int version = found + 1; version <= sql_migration_count; version++)
        if (apply(db, version, err) < 0)
            return -1;
    return found;
}

int schema_migrate(PGconn *db, struct error *err)
{
    int found;

    if (check_encoding(db, err) < 0 || db_begin(db, err) < 0
        || (found = db_end(db, apply_missing(db, err), err)) < 0)
        return -1;
    if (found == sql_migration_count)
        log_line("the database already has schema %d", found);
    else
        log_line("migrated the database from schema %d to %d", found, sql_migration_count);
    return 0;
}
