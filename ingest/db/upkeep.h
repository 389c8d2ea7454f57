/* Adds each month's partitions, and deletes what the site no longer wants kept. */
#ifndef SITEPROF_INGEST_DB_UPKEEP_H
#define SITEPROF_INGEST_DB_UPKEEP_H

#include "common/site/config.h"
#include "ingest/db/db.h"

/* Does one thing that is due. Returns 1, or 0 if nothing is. */
int upkeep_do_next(PGconn *db, const struct config *config, struct error *err);

/* Deletes a user's jobs and rollups on one cluster. `user` is a name or a uid. */
int upkeep_delete_user(PGconn *db, const char *cluster, const char *user, struct error *err);

#endif
