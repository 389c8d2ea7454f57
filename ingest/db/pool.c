#include "ingest/db/pool.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/base/wait.h"
#include "ingest/db/schema.h"
#include "sql.h"

#define WAIT_S 10

struct pool {
    struct pool_settings settings;
    sem_t turns; /* how many more connections may be taken */
    pthread_mutex_t lock;
    unsigned idle_count;
    PGconn *idle[];
};

struct pool *pool_create(struct pool_settings settings, struct error *err)
{
    struct pool *pool = calloc(1, sizeof *pool + settings.size * sizeof(PGconn *));

    if (!pool) {
        error_set(err, "out of memory for database connections");
        return NULL;
    }
    pool->settings = settings;
    pool->settings.wait_s = settings.wait_s ?: WAIT_S;
    sem_init(&pool->turns, 0, settings.size);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    for (unsigned i = 0; i < pool->idle_count; i++)
        PQfinish(pool->idle[i]);
    sem_destroy(&pool->turns);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* An idle connection has something to read only if the server has said goodbye. */
static bool is_ready(PGconn *db)
{
    struct pollfd socket = {.fd = PQsocket(db), .events = POLLIN};

    return PQtransactionStatus(db) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

static PGconn *take_idle(struct pool *pool)
{
    PGconn *db = NULL;

    pthread_mutex_lock(&pool->lock);
    if (pool->idle_count > 0)
        db = pool->idle[--pool->idle_count];
    pthread_mutex_unlock(&pool->lock);
    if (!db || is_ready(db))
        return db;
    PQfinish(db);
    return NULL;
}

static int set_up(PGconn *db, const struct pool_settings *settings, struct error *err)
{
    struct db_params params = {0};

    db_add_number(&params, settings->timeout_s);
    if (db_run_script(db, sql_set_up_session, err) < 0
        || db_run(db, sql_set_timeout, &params, err) < 0 || schema_check(db, err) < 0)
        return -1;
    return settings->set_up ? db_run_script(db, settings->set_up, err) : 0;
}

static PGconn *open_session(const struct pool_settings *settings, struct error *err)
{
    PGconn *db = db_connect(settings->conninfo, !settings->replica, err);

    if (db && set_up(db, settings, err) < 0) {
        PQfinish(db);
        return NULL;
    }
    return db;
}

PGconn *pool_take(struct pool *pool, struct error *err)
{
    PGconn *db;

    if (!wait_for_semaphore(&pool->turns, deadline_in(pool->settings.wait_s * 1000L))) {
        error_set(err, DB_BUSY " in %u s", pool->settings.wait_s);
        return NULL;
    }
    db = take_idle(pool);
    if (!db)
        db = open_session(&pool->settings, err);
    if (!db)
        sem_post(&pool->turns);
    return db;
}

void pool_give_back(struct pool *pool, PGconn *db)
{
    pthread_mutex_lock(&pool->lock);
    pool->idle[pool->idle_count++] = db;
    pthread_mutex_unlock(&pool->lock);
    sem_post(&pool->turns);
}
