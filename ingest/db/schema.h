/* The database's schema: its version, which is the number of migrations that it has had, their
 * checksums, and its functions. */
#ifndef SITEPROF_INGEST_DB_SCHEMA_H
#define SITEPROF_INGEST_DB_SCHEMA_H

#include "ingest/db/db.h"

/* The failure that no upgrade and no `migrate` mends: a migration is not the one that was applied.
 */
#define SCHEMA_FOREIGN (-2)

/* Fails if PostgreSQL is too old for the schema. The two functions below begin with this. */
int schema_check_server(PGconn *db, struct error *err);

/* Fails, naming the cure, unless the schema is the one that this daemon was built for. Returns 0,
 * SCHEMA_FOREIGN, or -1 for any other failure. */
int schema_check(PGconn *db, struct error *err);

/* Applies the missing migrations and loads the functions, all or none. Several may try at once. */
int schema_migrate(PGconn *db, struct error *err);

#endif
