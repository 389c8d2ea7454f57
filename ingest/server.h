/* What all of the daemon's threads share. Only the pools change after server_create(). */
#ifndef SITEPROF_INGEST_SERVER_H
#define SITEPROF_INGEST_SERVER_H

#include "common/analysis/rules.h"
#include "common/buffer.h"
#include "ingest/clusters.h"
#include "ingest/pool.h"

struct server {
    const struct config *config;
    struct clusters clusters;
    struct rules *rules;
    struct buffer link_key; /* empty if links carry no secret */

    struct pool *upload_pool;
    struct pool *reader_pool;
    struct pool *background_pool;
};

/* Refuses a config that it cannot serve with, and a database that is not ours. A database that is
 * merely away is waited for. `config` must outlive it. */
struct server *server_create(const struct config *config, struct error *err);
void server_destroy(struct server *server);

#endif
