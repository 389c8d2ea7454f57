/* Sends part of one seeded, shuffled plan of 1,000 simulated uploads: unruly-sender FROM TO
 * CONFIG...
 *
 * The plan has 50 jobs of 4 nodes with 4 snapshots each, and 200 repeats. In snapshot n a node's
 * one rank has spent n seconds. Each try goes to the next config's server, and every tenth upload
 * is first cut off in the middle. Like a node, it tries until it is acknowledged, and never after.
 * It prints a line for each acknowledgement. */
#include <curl/curl.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/site/client.h"
#include "common/site/credential.h"
#include "tests/support/simulated.h"

#define JOBS 50
#define NODES 4
#define SNAPSHOTS 4
#define DISTINCT (JOBS * NODES * SNAPSHOTS)
#define PLANNED 1000
#define SENDERS 6
#define CONFIGS_MAX 4
#define TARGET "/api/v1/uploads"
#define TRY_MS 20000
#define PATIENCE_MS 90000
#define PAUSE_US 20000

static int plan[PLANNED];
static atomic_int next_place;
static int last_place;
static struct config *configs[CONFIGS_MAX];
static int config_count;

static void make_plan(void)
{
    unsigned seed = 1;

    for (int i = 0; i < PLANNED; i++) {
        int other = rand_r(&seed) % (i + 1);

        plan[i] = plan[other];
        plan[other] = i < DISTINCT ? i : rand_r(&seed) % DISTINCT;
    }
}

static void encode(uint32_t number, struct buffer *body)
{
    static const char *const nodes[NODES] = {"n1", "n2", "n3", "n4"};
    uint32_t node = number % NODES;
    uint32_t snapshot = 1 + number / NODES % SNAPSHOTS;
    struct simulated *sim = simulated_create(1 + number / NODES / SNAPSHOTS, 0, nodes[node]);

    simulated_cpu(sim, simulated_rank(sim, "wave", "0", node, NODES), 0, "main > solve", snapshot);
    sim->upload.cluster = "";
    sim->upload.step_nodes = NODES;
    sim->upload.sequence = snapshot;
    sim->upload.final = snapshot == SNAPSHOTS;
    if (upload_encode(simulated_upload(sim), body, NULL) < 0)
        errx(1, "out of memory");
    simulated_destroy(sim);
}

/* With a good credential, so that the server has every reason to wait for the rest. */
static void send_half(const struct config *config, const struct buffer *body)
{
    struct credential_request request = {"POST", TARGET, body};
    struct error err;
    char *credential = credential_create(config, &request, deadline_in(TRY_MS), &err);
    CURL *curl = curl_easy_init();
    curl_socket_t fd;

    curl_easy_setopt(curl, CURLOPT_URL, config->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    if (credential && curl_easy_perform(curl) == CURLE_OK
        && curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &fd) == CURLE_OK) {
        dprintf(fd,
                "POST " TARGET " HTTP/1.1\r\nHost: test\r\nContent-Length: %zu\r\n"
                "Authorization: " CREDENTIAL_SCHEME "%s\r\n\r\n",
                body->size, credential);
        write_all(fd, body->data, body->size / 2);
    }
    curl_easy_cleanup(curl);
    free(credential);
}

static void send_until_acknowledged(const struct buffer *body, int turn)
{
    int64_t deadline = deadline_in(PATIENCE_MS);
    struct error err;

    for (; deadline_left_ms(deadline) > 0; usleep(PAUSE_US)) {
        struct client *client = client_create(configs[turn++ % config_count], &err);
        struct reply reply = {0};
        bool sent =
            client && client_request(client, TARGET, body, deadline_in(TRY_MS), &reply, &err) == 0;

        client_destroy(client);
        buffer_release(&reply.body);
        if (sent)
            return;
        if (reply.status != 0 && reply.status != 503)
            errx(1, "refused with status %ld: %s", reply.status, err.text);
    }
    errx(1, "gave up: %s", err.text);
}

static void *send_next_ones(void *unused)
{
    for (int place; (place = next_place++) < last_place; usleep(PAUSE_US)) {
        struct buffer body = {0};

        encode((uint32_t)plan[place], &body);
        if (place % 10 == 0)
            send_half(configs[place / 10 % config_count], &body);
        send_until_acknowledged(&body, place);
        dprintf(STDOUT_FILENO, "%d\n", place);
        buffer_release(&body);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[SENDERS];
    struct error err;

    if (argc < 4 || argc > 3 + CONFIGS_MAX)
        errx(2, "usage: unruly-sender FROM TO CONFIG...");
    next_place = (int)strtol(argv[1], NULL, 10);
    last_place = (int)strtol(argv[2], NULL, 10);
    for (int i = 3; i < argc; i++)
        if (!(configs[config_count++] = config_load(argv[i], &err)))
            errx(1, "%s", err.text);
    signal(SIGPIPE, SIG_IGN);
    make_plan();
    for (int i = 0; i < SENDERS; i++)
        if (pthread_create(&threads[i], NULL, send_next_ones, NULL) != 0)
            errx(1, "cannot start a sender");
    for (int i = 0; i < SENDERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
