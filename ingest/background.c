#include "ingest/background.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "ingest/log.h"
#include "ingest/merge.h"
#include "ingest/slurm.h"

#define MERGE_IDLE_MS 250
#define FAILURE_PAUSE_MS 1000
#define SLURM_PAUSE_MS 1000
#define SLURM_PAUSE_MAX_MS 60000
#define SLURM_PAUSE_PER_BUSY_MS 10 /* a slow controller is asked less often */

struct worker {
    struct background *background;
    /* Does a turn's work, and may change how long to pause after it. */
    int (*work)(struct worker *worker, PGconn *db, struct error *err);
    int pause_ms;
    pthread_t thread;
    bool running;
};

struct background {
    const struct server *server;
    int stop_fd;
    struct worker workers[2];
};

static int merge_one(struct worker *worker, PGconn *db, struct error *err)
{
    int merged = merge_next_due(db, worker->background->server->rules, err);

    if (merged >= 0)
        worker->pause_ms = merged ? 0 : MERGE_IDLE_MS;
    return merged;
}

static int ask_slurm(struct worker *worker, PGconn *db, struct error *err)
{
    const struct clusters *clusters = &worker->background->server->clusters;
    int64_t started = deadline_in(0);
    int64_t pause_ms;
    int result = 0;

    for (size_t i = 0; i < clusters->count; i++)
        if (clusters->list[i].slurm_conf
            && slurm_ask_about_due_jobs(db, &clusters->list[i], worker->background->stop_fd, err)
                   < 0)
            result = -1;
    pause_ms = SLURM_PAUSE_MS + SLURM_PAUSE_PER_BUSY_MS * (deadline_in(0) - started);
    worker->pause_ms = pause_ms < SLURM_PAUSE_MAX_MS ? (int)pause_ms : SLURM_PAUSE_MAX_MS;
    return result;
}

static int take_turn(struct worker *worker, struct error *err)
{
    struct pool *pool = worker->background->server->background_pool;
    PGconn *db = pool_take(pool, err);
    int result;

    worker->pause_ms = FAILURE_PAUSE_MS;
    if (!db)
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

    while (poll(&stop, 1, worker->pause_ms) <= 0)
        if (take_turn(worker, &err) < 0 && poll(&stop, 1, 0) == 0)
            log_unless_repeated(&memory, &err);
    return NULL;
}

static bool worker_start(struct worker *worker, struct background *background)
{
    worker->background = background;
    worker->running = pthread_create(&worker->thread, NULL, worker_run, worker) == 0;
    return worker->running;
}

struct background *background_start(const struct server *server, struct error *err)
{
    struct background *background = malloc(sizeof *background);

    if (background) {
        *background = (struct background){
            .server = server,
            .stop_fd = eventfd(0, EFD_CLOEXEC),
            .workers = {{.work = merge_one}, {.work = ask_slurm}},
        };
        if (background->stop_fd >= 0 && worker_start(&background->workers[0], background)
            && worker_start(&background->workers[1], background))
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
    for (size_t i = 0; i < sizeof background->workers / sizeof background->workers[0]; i++)
        if (background->workers[i].running)
            pthread_join(background->workers[i].thread, NULL);
    close(background->stop_fd);
    free(background);
}
