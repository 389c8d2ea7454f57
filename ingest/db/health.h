/* Whether the database can take uploads, and if not, why. Thread-safe. */
#ifndef SITEPROF_INGEST_DB_HEALTH_H
#define SITEPROF_INGEST_DB_HEALTH_H

#include "ingest/db/db.h"

int health_check(PGconn *db, struct error *err);

/* The disk may have room for the check and none for an upload, so one that found it full counts for
 * a minute, or until another is stored. `failure` is NULL for one that was stored. */
void health_note_upload(const struct error *failure);

#endif
