/* The work that is off every request's path: merging, rolling up, upkeep and asking Slurm.
 * The queues are in the database, so daemons share the work and a restart loses none. */
#ifndef SITEPROF_INGEST_BACKGROUND_H
#define SITEPROF_INGEST_BACKGROUND_H

#include "ingest/server.h"

struct background;

struct background *background_start(const struct server *server, struct error *err);
void background_stop(struct background *background);

#endif
