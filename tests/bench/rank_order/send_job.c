/* Sends a simulated job of mode full to the server in $SITEPROF_CONF, and prints its bytes.
 *
 *   send_job JOB grid|hidden|random X Y Z RANKS_A_NODE
 *
 * The ranks are placed in blocks. `grid` is a periodic 27-point stencil, `hidden` the same with its
 * ranks shuffled, and in `random` each rank sends to as many others. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "common/base/clock.h"
#include "common/site/client.h"
#include "tests/bench/scale/generator.h"
#include "tests/e2e/rank_order/simulated_matrix.h"

#define PEERS 26
#define FUNCTIONS 100
#define USER_ID 5000
#define PATIENCE_MS 300000

struct row {
    ProfileTraffic traffic;
    ProfilePeers sent;
    uint32_t rank_steps[PEERS];
    uint64_t messages[PEERS];
    uint64_t bytes[PEERS];
};

struct sender {
    struct client *client;
    struct shape shape;
    uint32_t job_id;
    struct matrix matrix;
    size_t next_pair;
    size_t bytes;
};

static ProfileTraffic *fill_row(struct sender *sender, uint32_t rank, struct row *row)
{
    const struct matrix *matrix = &sender->matrix;
    uint32_t last_peer = 0;
    size_t count = 0;

    for (; sender->next_pair < matrix->pair_count && matrix->pairs[sender->next_pair].from == rank;
         count++) {
        const struct rank_pair *pair = &matrix->pairs[sender->next_pair++];

        row->rank_steps[count] = pair->to - last_peer;
        row->messages[count] = pair->messages;
        row->bytes[count] = pair->bytes;
        last_peer = pair->to;
    }
    profile_peers__init(&row->sent);
    row->sent.rank_step = row->rank_steps;
    row->sent.messages = row->messages;
    row->sent.bytes = row->bytes;
    row->sent.n_rank_step = row->sent.n_messages = row->sent.n_bytes = count;
    profile_traffic__init(&row->traffic);
    row->traffic.mpi = MPI_COUNTING__EXACT;
    row->traffic.world_rank = rank;
    row->traffic.world_size = matrix->ranks;
    row->traffic.sent = &row->sent;
    return &row->traffic;
}

static void make_profile(struct sender *sender, uint32_t node, struct buffer *out)
{
    struct row *rows = calloc(sender->shape.ranks_a_node, sizeof *rows);
    struct buffer lite = {0};
    NodeProfile *profile;
    struct error err;

    generate_profile(&sender->shape, node, 0, 1, &lite);
    profile = profile_decode(lite.data, lite.size, &err);
    if (!rows || !profile)
        errx(1, "cannot make a profile");
    for (size_t i = 0; i < profile->n_processes; i++)
        profile->processes[i]->traffic = fill_row(sender, profile->processes[i]->rank, &rows[i]);
    if (profile_encode(profile, out, &err) < 0)
        errx(1, "%s", err.text);
    for (size_t i = 0; i < profile->n_processes; i++)
        profile->processes[i]->traffic = NULL;
    profile_destroy(profile);
    buffer_release(&lite);
    free(rows);
}

static void send_node(struct sender *sender, uint32_t node)
{
    struct buffer profile = {0};
    struct buffer body = {0};
    struct reply reply;
    struct error err;

    make_profile(sender, node, &profile);
    generate_upload(&sender->shape, node, sender->job_id, 0, USER_ID, &profile, &body);
    if (client_request(sender->client, "/api/v1/uploads", &body, deadline_in(PATIENCE_MS), &reply,
                       &err)
        < 0)
        errx(1, "%s", err.text);
    sender->bytes += body.size;
    buffer_release(&reply.body);
    buffer_release(&body);
    buffer_release(&profile);
}

static uint32_t number_of(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    struct stencil stencil = {.periodic = {true, true, true}, .diagonals = true};
    struct sender sender = {0};
    struct config *config;
    struct error err;
    uint32_t ranks = 1;

    if (argc != 7)
        errx(2, "usage: send_job JOB grid|hidden|random X Y Z RANKS_A_NODE");
    for (int axis = 0; axis < 3; axis++)
        ranks *= stencil.extents[axis] = number_of(argv[3 + axis]);
    stencil.shuffle_seed = strcmp(argv[2], "hidden") == 0;
    sender.job_id = number_of(argv[1]);
    sender.shape =
        (struct shape){ranks / number_of(argv[6]), number_of(argv[6]), .functions = FUNCTIONS};
    sender.matrix = strcmp(argv[2], "random") == 0 ? simulated_random_matrix(ranks, PEERS, 1)
                                                   : simulated_stencil(&stencil);
    if (!(config = config_load(NULL, &err)) || !(sender.client = client_create(config, &err)))
        errx(1, "%s", err.text);
    for (uint32_t node = 0; node < sender.shape.nodes; node++)
        send_node(&sender, node);
    printf("%zu\n", sender.bytes);
    free(sender.matrix.pairs);
    client_destroy(sender.client);
    config_destroy(config);
    return 0;
}
