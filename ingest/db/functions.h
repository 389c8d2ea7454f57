/* The database's copy of sql/functions: its functions, views and triggers.
 *
 * The database records the revision and the checksum of what was loaded. The checksum tells whether
 * that is this build's, and the revision which of the two is newer. */
#ifndef SITEPROF_INGEST_DB_FUNCTIONS_H
#define SITEPROF_INGEST_DB_FUNCTIONS_H

#include "ingest/db/db.h"

/* Fails, naming the cure, unless the database has this build's. */
int functions_check(PGconn *db, struct error *err);

/* Loads this build's unless the database has them, or `always`. It refuses to replace newer ones.
 * Call it last in a transaction that holds the schema's lock. Returns 1 if it loaded them. */
int functions_load(PGconn *db, bool always, struct error *err);

#endif
