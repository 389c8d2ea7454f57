#include "ingest/background.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "ingest/db/upkeep.h"
#include "ingest/json_memory.h"
#include "ingest/log.h"
#include "ingest/merge/merge.h"
#include "ingest/merge/rollups.h"
#include "ingest/metrics.h"
#include "ingest/regressions/series.h"
#include "ingest/slurm/slurm.h"

#define MERGE_IDLE_MS 250
#define MERGE_YIELD_MS 500
#define SERIES_IDLE_MS 250
#define SERIES_PAUSE_PER_BUSY_MS 2
/* Merges come first, and one look then takes in more new runs. */
#define SERIES_RUSH_PAUSE_MS 2000
#define UPKEEP_IDLE_MS (3600 * 1000)
#define UPKEEP_RETRY_MS 60000
#define COORDINATORS_PAUSE_MS (300 * 1000)
#define WORKER_COUNT 7
#define FAILURE_PAUSE_MS 1000
#define SLURM_PAUSE_MS 1000
#define SLURM_PAUSE_MAX_MS 60000
#define SLURM_PAUSE_PER_BUSY_MS 10 /* a slow controller is asked less often */
#define SLURM_PAUSE_PER_JOB_MS 3   /* and so is one that had to pack a long queue */

struct worker {
    struct background *background;
    /* Does a turn's work, and may change how long to pause after it. */
    int (*work)(struct worker *worker, PGconn *db, struct error *err);
    bool needs_no_database;
    bool only_endings; /* of merges */
    int pause_ms;
    pthread_t thread;
    bool running;
};

struct background {
    const struct server *server;
    int stop_fd;
    struct rollups rollups;
    struct worker workers[WORKER_COUNT];
};

static int merge_one(struct worker *worker, PGconn *db, struct error *err)
{
    int merged = merge_next_due(db, worker->background->server->rules, worker->only_endings, err);

    /* The rollups can use only one core, so at the end of a rush one thread leaves it to them. */
    if (merged > 1 && !worker->only_endings && rollups_lag(db))
        worker->pause_ms = MERGE_YIELD_MS;
    else if (merged >= 0)
        worker->pause_ms = merged ? 0 : MERGE_IDLE_MS;
    return merged;
}

static int roll_up(struct worker *worker, PGconn *db, struct error *err)
{
    struct rollups *rollups = &worker->background->rollups;
    int result = rollups_take_turn(rollups, db, err);

    worker->pause_ms = rollups->pause_ms;
    return result;
}

static int examine_series(struct worker *worker, PGconn *db, struct error *err)
{
    int64_t started = deadline_in(0);
    int series = series_examine_due(db, err);

    if (series > 0 && merge_any_is_due(db))
        worker->pause_ms = SERIES_RUSH_PAUSE_MS;
    else if (series >= 0)
        worker->pause_ms =
            series ? SERIES_PAUSE_PER_BUSY_MS * (int)(deadline_in(0) - started) : SERIES_IDLE_MS;
    return series;
}

static int keep_up(struct worker *worker, PGconn *db, struct error *err)
{
    int done = upkeep_do_next(db, worker->background->server->config, err);

    if (done < 0)
        worker->pause_ms = UPKEEP_RETRY_MS;
    else
        worker->pause_ms = done ? 0 : UPKEEP_IDLE_MS;
    return done;
}

static int ask_for_coordinators(struct worker *worker, PGconn *no_db, struct error *err)
{
    const struct server *server = worker->background->server;
    int result = 0;

    (void)no_db;
    worker->pause_ms = COORDINATORS_PAUSE_MS;
    for (size_t i = 0; server->config->trust_coordinators && i < server->clusters.count; i++)
        if (server->clusters.list[i].slurm_conf)
            result |= managers_ask_slurm(server->managers, &server->clusters.list[i],
                                         worker->background->stop_fd, err);
    return result;
}

static int ask_slurm(struct worker *worker, PGconn *db, struct error *err)
{
    const struct clusters *clusters = &worker->background->server->clusters;
    int64_t started = deadline_in(0);
    int64_t pause_ms = SLURM_PAUSE_MS;
    int result = 0;

    for (size_t i = 0; i < clusters->count; i++) {
        int told = 0;

        if (clusters->list[i].slurm_conf)
            told =
                slurm_ask_about_due_jobs(db, &clusters->list[i], worker->background->stop_fd, err);
        if (told < 0)
            result = -1;
        else
            pause_ms += (int64_t)told * SLURM_PAUSE_PER_JOB_MS;
    }
    pause_ms += SLURM_PAUSE_PER_BUSY_MS * (deadline_in(0) - started);
    worker->pause_ms = pause_ms < SLURM_PAUSE_MAX_MS ? (int)pause_ms : SLURM_PAUSE_MAX_MS;
    return result;
}

static int take_turn(struct worker *worker, struct error *err)
{
    struct pool *pool = worker->background->server->pools[POOL_BACKGROUND];
    PGconn *db;
    int result;

    json_memory_reset();
    worker->pause_ms = FAILURE_PAUSE_MS;
    if (worker->needs_no_database)
        return worker->work(worker, NULL, err);
    if (!(db = pool_take(pool, err)))
        return -1;
    result = worker->work(worker, db, err);
    pool_give_back(pool, db);
    return result;
}

static void *worker_run(void *data)
{
    struct worker *worker = data;
    struct pollfd stop = {.fd = worker->background->stop_fd, .events = POLLIN};
    struct log_memory memory = {0};
    struct error err;

    while (poll(&stop, 1, worker->pause_ms) <= 0) {
        if (take_turn(worker, &err) < 0 && poll(&stop, 1, 0) == 0) {
            metrics_count(METRIC_BACKGROUND_FAILURES, 1);
            log_unless_repeated(&memory, &err);
        }
    }
    return NULL;
}

static bool start_workers(struct background *background)
{
    for (struct worker *worker = background->workers; worker < background->workers + WORKER_COUNT;
         worker++) {
        worker->background = background;
        worker->running = pthread_create(&worker->thread, NULL, worker_run, worker) == 0;
        if (!worker->running)
            return false;
    }
    return true;
}

struct background *background_start(const struct server *server, struct error *err)
{
    struct background *background = malloc(sizeof *background);

    if (background) {
        *background = (struct background){
            .server = server,
            .stop_fd = eventfd(0, EFD_CLOEXEC),
            /* Two merge, so that jobs that end wait neither for a large one nor for running ones.
             */
            .workers = {{.work = merge_one, .only_endings = true},
                        {.work = merge_one},
                        {.work = roll_up},
                        {.work = examine_series},
                        {.work = keep_up},
                        {.work = ask_slurm},
                        {.work = ask_for_coordinators, .needs_no_database = true}},
        };
        if (background->stop_fd >= 0 && start_workers(background))
            return background;
    }
    background_stop(background);
    error_set(err, "out of memory, threads or descriptors for the background work");
    return NULL;
}

void background_stop(struct background *background)
{
    if (!background)
        return;
    eventfd_write(background->stop_fd, 1);
    for (size_t i = 0; i < WORKER_COUNT; i++)
        if (background->workers[i].running)
            pthread_join(background->workers[i].thread, NULL);
    close(background->stop_fd);
    free(background);
}
