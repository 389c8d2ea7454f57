/* What all of the daemon's threads share. Only the pools and the managers change after
 * server_create(). */
#ifndef SITEPROF_INGEST_SERVER_H
#define SITEPROF_INGEST_SERVER_H

#include "common/base/buffer.h"
#include "common/site/rules.h"
#include "ingest/auth/managers.h"
#include "ingest/clusters.h"
#include "ingest/db/pool.h"

enum pool_kind {
    POOL_NONE,
    POOL_UPLOADS,
    POOL_READERS,
    POOL_REPLICA, /* for answers that may lag; NULL unless the site has one */
    POOL_HEAVY,   /* these three are for readers who need many uploads read; see api/lanes.h */
    POOL_HUGE,
    POOL_ENDING,
    POOL_PROBES,
    POOL_BACKGROUND,
    POOL_KINDS,
};

struct server {
    const struct config *config;
    struct clusters clusters;
    struct rules *rules;
    struct buffer link_key;     /* empty if the site has none */
    struct buffer proxy_secret; /* likewise */
    struct managers *managers;
    struct pool *pools[POOL_KINDS];
};

/* Refuses a config that it cannot serve with, and a database that is not ours. A database that is
 * merely away is waited for. `config` must outlive it. */
struct server *server_create(const struct config *config, struct error *err);
void server_destroy(struct server *server);

#endif
