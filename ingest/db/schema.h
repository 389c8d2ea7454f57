/* The database's schema version, which is the number of migrations that it has had. */
#ifndef SITEPROF_INGEST_DB_SCHEMA_H
#define SITEPROF_INGEST_DB_SCHEMA_H

#include "ingest/db/db.h"

/* Fails, naming the cure, unless the schema is the one that this daemon was built for. */
int schema_check(PGconn *db, struct error *err);

/* Applies the missing migrations, all or none. Several may try at once. */
int schema_migrate(PGconn *db, struct error *err);

#endif
