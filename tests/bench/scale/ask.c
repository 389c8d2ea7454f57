/* Times each line of stdin, and prints the median and the 95th percentile in milliseconds.
 * A line is a target for the server in $SITEPROF_CONF, or else a query for its database. */
#include <err.h>
#include <libpq-fe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/site/client.h"

#define MOST_LINES 10000
#define PATIENCE_MS 60000

static double now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void ask_server(const struct config *config, const char *target)
{
    struct error err;
    struct client *client = client_create(config, &err);
    struct reply reply;

    if (!client || client_request(client, target, NULL, deadline_in(PATIENCE_MS), &reply, &err) < 0)
        errx(1, "%s: %s", target, err.text);
    buffer_release(&reply.body);
    client_destroy(client);
}

static void ask_database(PGconn *db, const char *query)
{
    PGresult *result = PQexecParams(db, query, 0, NULL, NULL, NULL, NULL, 1);

    if (PQntuples(result) == 0)
        errx(1, "%s gave nothing: %s", query, PQerrorMessage(db));
    PQclear(result);
}

static int order_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

int main(void)
{
    static double took_ms[MOST_LINES];
    struct error err;
    struct config *config = config_load(NULL, &err);
    size_t count = 0;
    char line[1024];
    PGconn *db;

    if (!config)
        errx(1, "%s", err.text);
    db = PQconnectdb(config->database);
    while (count < MOST_LINES && fgets(line, sizeof line, stdin)) {
        double start_ms = now_ms();

        line[strcspn(line, "\n")] = '\0';
        if (line[0] == '/')
            ask_server(config, line);
        else
            ask_database(db, line);
        took_ms[count++] = now_ms() - start_ms;
    }
    if (count == 0)
        errx(1, "nothing was asked");
    qsort(took_ms, count, sizeof took_ms[0], order_times);
    printf("median %.1f ms, p95 %.1f ms\n", took_ms[count / 2], took_ms[count * 95 / 100]);
    PQfinish(db);
    config_destroy(config);
    return 0;
}
