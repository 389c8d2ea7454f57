/* Repeats a request while the daemon's first, second, third... allocation for it fails:
 *
 *   starve SHORTAGE_FILE STRIDE SQL_BEFORE SQL_AFTER TARGET [BODY_FILE]
 *
 * It tries every STRIDEth allocation, and ends with a try in which none failed. For each it prints
 * the allocation's number, the status, a hash of a good answer, and the value of SQL_AFTER. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libpq-fe.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/limits.h"
#include "common/site/client.h"
#include "tests/e2e/server/shortage.h"

#define PATIENCE_MS 30000

static struct shortage *map_shortage(const char *path)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    void *mapped = mmap(NULL, sizeof(struct shortage), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (mapped == MAP_FAILED)
        err(1, "%s", path);
    return mapped;
}

static PGresult *run_sql(PGconn *db, const char *sql)
{
    PGresult *result = PQexec(db, sql);

    if (PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK)
        errx(1, "%s", PQerrorMessage(db));
    return result;
}

/* On a connection of its own, and so in a new thread of the daemon. */
static void print_outcome(const struct config *config, const char *target,
                          const struct buffer *body)
{
    struct error failure;
    struct client *client = client_create(config, &failure);
    struct reply reply;
    bool good;

    if (!client)
        errx(1, "%s", failure.text);
    good = client_request(client, target, body, deadline_in(PATIENCE_MS), &reply, &failure) == 0;
    printf(" %ld %" PRIx64, reply.status, good ? hash_text(0, reply.body.data ?: "") : 0);
    buffer_release(&reply.body);
    client_destroy(client);
}

int main(int argc, char **argv)
{
    struct buffer body = {0};
    struct shortage *shortage;
    struct config *config;
    struct error failure;
    PGconn *db;
    long left = 0;

    if (argc < 6)
        errx(2, "usage: starve SHORTAGE_FILE STRIDE SQL_BEFORE SQL_AFTER TARGET [BODY_FILE]");
    config = config_load(NULL, &failure);
    if (!config || (argv[6] && buffer_read_file(&body, argv[6], LIMIT_UPLOAD_BYTES, &failure) < 0))
        errx(1, "%s", failure.text);
    signal(SIGPIPE, SIG_IGN);
    shortage = map_shortage(argv[1]);
    db = PQconnectdb(config->database);
    for (long number = 1; left <= 0; number += strtol(argv[2], NULL, 10)) {
        PGresult *after;

        PQclear(run_sql(db, argv[3]));
        printf("%ld", number);
        shortage->countdown = number;
        print_outcome(config, argv[5], argv[6] ? &body : NULL);
        left = atomic_exchange(&shortage->countdown, 0);
        after = run_sql(db, argv[4]);
        printf(" %s\n", PQntuples(after) > 0 ? PQgetvalue(after, 0, 0) : "none");
        PQclear(after);
    }
    PQfinish(db);
    config_destroy(config);
    buffer_release(&body);
    return 0;
}
