/* A bounded set of database connections, opened when needed and again after a failure.
 * Each kind of work has its own, so that readers cannot keep uploads waiting. Thread-safe. */
#ifndef SITEPROF_INGEST_DB_POOL_H
#define SITEPROF_INGEST_DB_POOL_H

#include "ingest/db/db.h"

struct pool;

struct pool_settings {
    const char *conninfo;
    unsigned size;
    bool replica;       /* a standby will do */
    unsigned timeout_s; /* of a statement */
    unsigned wait_s;    /* for a free connection, if not 10 */
    const char *set_up; /* SQL for each new connection, or NULL */
};

/* The texts in `settings` must outlive it. */
struct pool *pool_create(struct pool_settings settings, struct error *err);
void pool_destroy(struct pool *pool);

/* Returns a connection to a database with our schema, waiting some seconds for a free one. */
PGconn *pool_take(struct pool *pool, struct error *err);
void pool_give_back(struct pool *pool, PGconn *db);

#endif
