/* Sends simulated jobs to the server in $SITEPROF_CONF, and the same bytes to a bare table.
 *
 *   send [-s SNAPSHOT] [-t STEP] [-n STEPS] [-p PAUSE_MS]
 *        FIRST_JOB JOBS NODES RANKS_A_NODE FUNCTIONS SENDERS
 *
 * Prints the bytes, and the seconds until: the bare table had them; the server had stored them; it
 * had merged them; and it had rolled them up.
 *
 * With an option the jobs go on running, so it only sends to the server and prints the bytes: that
 * snapshot, or STEPS steps from STEP on, with a pause after each upload. */
#include <err.h>
#include <libpq-fe.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/site/client.h"
#include "tests/bench/scale/generator.h"

#define BARE_CONNECTIONS 4 /* as many as siteprofd stores with */
#define DISTINCT_JOBS 200
#define FIRST_UID 5000
#define PATIENCE_MS 300000
#define POLL_US 50000

static struct config *config;
static struct buffer *bodies;
static size_t body_count;
static atomic_size_t next_body;
static uint32_t pause_ms;

static PGconn *connect_to_database(void)
{
    PGconn *db = PQconnectdb(config->database);

    if (PQstatus(db) != CONNECTION_OK)
        errx(1, "%s", PQerrorMessage(db));
    return db;
}

static void *send_to_bare_table(void *unused)
{
    PGconn *db = connect_to_database();
    const int binary = 1;

    PQclear(PQprepare(db, "put", "INSERT INTO bare (body) VALUES ($1)", 0, NULL));
    for (size_t i; (i = next_body++) < body_count;) {
        const char *data = bodies[i].data;
        int size = (int)bodies[i].size;
        PGresult *result = PQexecPrepared(db, "put", 1, &data, &size, &binary, 0);

        if (PQresultStatus(result) != PGRES_COMMAND_OK)
            errx(1, "%s", PQerrorMessage(db));
        PQclear(result);
    }
    PQfinish(db);
    return unused;
}

/* Each upload has a connection of its own, as it has from a node. */
static void *send_to_server(void *unused)
{
    for (size_t i; (i = next_body++) < body_count;) {
        struct error err;
        struct client *client = client_create(config, &err);
        struct reply reply;

        if (!client
            || client_request(client, "/api/v1/uploads", &bodies[i], deadline_in(PATIENCE_MS),
                              &reply, &err)
                   < 0)
            errx(1, "%s", err.text);
        buffer_release(&reply.body);
        client_destroy(client);
        if (pause_ms)
            usleep(pause_ms * 1000);
    }
    return unused;
}

static void send_all(void *(*send)(void *), uint32_t senders)
{
    pthread_t *threads = calloc(senders, sizeof *threads);

    next_body = 0;
    for (uint32_t i = 0; i < senders; i++)
        if (!threads || pthread_create(&threads[i], NULL, send, NULL) != 0)
            errx(1, "cannot start %u senders", senders);
    for (uint32_t i = 0; i < senders; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void await_no_rows(const char *query)
{
    PGconn *db = connect_to_database();
    int64_t deadline = deadline_in(PATIENCE_MS);

    for (int rows = 1; rows > 0; usleep(rows ? POLL_US : 0)) {
        PGresult *result = PQexec(db, query);

        if (PQresultStatus(result) != PGRES_TUPLES_OK || deadline_left_ms(deadline) == 0)
            errx(1, "gave up on: %s", query);
        rows = PQntuples(result);
        PQclear(result);
    }
    PQfinish(db);
}

/* Adds to the bodies, and returns the bytes. */
static size_t generate(const struct shape *shape, uint32_t first_job, uint32_t jobs, uint32_t step)
{
    size_t first = body_count;
    size_t bytes = 0;

    body_count += (size_t)jobs * shape->nodes;
    bodies = reallocarray(bodies, body_count, sizeof *bodies);
    if (!bodies)
        errx(1, "out of memory");
    for (uint32_t kind = 0; kind < DISTINCT_JOBS && kind < jobs; kind++) {
        for (uint32_t node = 0; node < shape->nodes; node++) {
            struct buffer profile = {0};

            generate_profile(shape, node, step, kind, &profile);
            for (uint32_t job = kind; job < jobs; job += DISTINCT_JOBS) {
                struct buffer *body = &bodies[first + (size_t)job * shape->nodes + node];

                *body = (struct buffer){0};
                generate_upload(shape, node, first_job + job, step, FIRST_UID + kind, &profile,
                                body);
                bytes += body->size;
            }
            buffer_release(&profile);
        }
    }
    return bytes;
}

static void print_seconds_since(int64_t start_ms)
{
    printf(" %.2f", (double)(deadline_in(0) - start_ms) / 1000);
}

static void time_stages(uint32_t senders)
{
    int64_t start_ms = deadline_in(0);

    send_all(send_to_bare_table, BARE_CONNECTIONS);
    print_seconds_since(start_ms);

    start_ms = deadline_in(0);
    send_all(send_to_server, senders);
    print_seconds_since(start_ms);
    await_no_rows("SELECT FROM store.jobs WHERE merge_due IS NOT NULL ORDER BY merge_due LIMIT 1");
    print_seconds_since(start_ms);
    await_no_rows("SELECT FROM store.jobs WHERE rollup_due ORDER BY stored_id LIMIT 1");
    print_seconds_since(start_ms);
}

int main(int argc, char **argv)
{
    uint32_t options[UCHAR_MAX + 1] = {['n'] = 1};
    uint32_t numbers[6];
    struct shape shape;
    struct error err;
    size_t bytes = 0;
    int letter;

    while ((letter = getopt(argc, argv, "s:t:n:p:")) > 0 && letter != '?')
        options[letter] = (uint32_t)strtoul(optarg, NULL, 10);
    if (letter == '?' || argc - optind != 6)
        errx(2, "usage: send [OPTION]... FIRST_JOB JOBS NODES RANKS_A_NODE FUNCTIONS SENDERS");
    for (int i = 0; i < 6; i++)
        numbers[i] = (uint32_t)strtoul(argv[optind + i], NULL, 10);
    config = config_load(NULL, &err);
    if (!config)
        errx(1, "%s", err.text);
    shape = (struct shape){numbers[2], numbers[3], numbers[4], options['s']};
    pause_ms = options['p'];
    for (uint32_t i = 0; i < options['n']; i++)
        bytes += generate(&shape, numbers[0], numbers[1], options['t'] + i);
    printf("%zu", bytes);
    if (optind > 1)
        send_all(send_to_server, numbers[5]);
    else
        time_stages(numbers[5]);
    putchar('\n');
    return 0;
}
