#include "ingest/db/schema.h"

#include <string.h>

#include "ingest/db/functions.h"
#include "ingest/log.h"
#include "sql.h"

#define OLDEST_POSTGRESQL 14 /* which brought the SQL-standard bodies that the migrations have */

static int has_migrations(PGconn *db, struct error *err)
{
    PGresult *result = db_query(db, sql_find_migrations, NULL, err);
    int tables = result ? (int)db_number(result, 0, "tables") : -1;

    PQclear(result);
    return tables;
}

static int check_applied(const PGresult *applied, int row, struct error *err)
{
    int version = (int)db_number(applied, row, "version");
    const char *checksum = db_text(applied, row, "checksum");

    if (version > sql_migration_count)
        return error_set(err,
                         "the database has schema %d, and this siteprofd knows only up to %d: "
                         "upgrade siteprofd",
                         version, sql_migration_count);
    if (version < 1 || !checksum || strcmp(checksum, sql_migrations[version - 1].checksum) == 0)
        return 0;
    error_set(err,
              "migration %s of this siteprofd is not the one that the database had (SHA-256 "
              "%.12s, not %.12s): use a build whose migrations were not edited",
              sql_migrations[version - 1].name, sql_migrations[version - 1].checksum, checksum);
    return SCHEMA_FOREIGN;
}

/* Returns the version if this daemon has all those migrations, and 0 for an empty database. */
static int read_version(PGconn *db, struct error *err)
{
    int result = has_migrations(db, err);
    PGresult *applied;

    if (result <= 0)
        return result;
    applied = db_query(db, sql_read_migrations, NULL, err);
    result = applied ? 0 : -1;
    for (int row = 0; result == 0 && row < PQntuples(applied); row++)
        result = check_applied(applied, row, err);
    if (result == 0)
        result = (int)db_number(applied, 0, "version");
    PQclear(applied);
    return result;
}

int schema_check_server(PGconn *db, struct error *err)
{
    int release = PQserverVersion(db) / 10000;

    if (release >= OLDEST_POSTGRESQL)
        return 0;
    return error_set(err, "the database runs on PostgreSQL %d, and siteprofd needs %d or later",
                     release, OLDEST_POSTGRESQL);
}

int schema_check(PGconn *db, struct error *err)
{
    int version = schema_check_server(db, err) < 0 ? -1 : read_version(db, err);

    if (version < 0)
        return version;
    if (version < sql_migration_count)
        return error_set(err,
                         "the database has schema %d, and this siteprofd needs %d: "
                         "run 'siteprofd migrate'",
                         version, sql_migration_count);
    return functions_check(db, err);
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
    const struct sql_file *migration = &sql_migrations[version - 1];
    struct db_params params = {0};

    db_add_number(&params, version);
    db_add_text(&params, migration->name);
    if (db_run_script(db, migration->text, err) < 0
        || db_run(db, sql_record_migration, &params, err) < 0)
        return error_set(err, "nothing was changed: in migration %s, %s", migration->name,
                         err->text);
    return 0;
}

/* Also of the migrations that were applied before the database had a place for their sums. */
static int record_checksums(PGconn *db, struct error *err)
{
    for (int version = 1; version <= sql_migration_count; version++) {
        struct db_params params = {0};

        db_add_number(&params, version);
        db_add_text(&params, sql_migrations[version - 1].checksum);
        if (db_run(db, sql_record_checksum, &params, err) < 0)
            return -1;
    }
    return 0;
}

/* Returns 1 if it loaded the functions, which a migration may have had to drop. */
static int bring_up_to_date(PGconn *db, int *found, struct error *err)
{
    if (db_run(db, sql_lock_schema, NULL, err) < 0)
        return -1;
    *found = read_version(db, err);
    if (*found < 0)
        return -1;
    for (int version = *found + 1; version <= sql_migration_count; version++)
        if (apply(db, version, err) < 0)
            return -1;
    if (record_checksums(db, err) < 0)
        return -1;
    return functions_load(db, *found < sql_migration_count, err);
}

int schema_migrate(PGconn *db, struct error *err)
{
    int found = 0;
    int loaded;

    if (schema_check_server(db, err) < 0 || check_encoding(db, err) < 0 || db_begin(db, err) < 0)
        return -1;
    loaded = db_end(db, bring_up_to_date(db, &found, err), err);
    if (loaded < 0)
        return -1;
    if (found < sql_migration_count)
        log_line("migrated the database from schema %d to %d", found, sql_migration_count);
    else if (loaded)
        log_line("loaded revision %d of the SQL functions", sql_functions_revision);
    else
        log_line("the database already has schema %d", found);
    return 0;
}
