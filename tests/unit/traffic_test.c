/* Merging the counts of mode full, on simulated ranks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "analysis/report/reading.h"
#include "analysis/sections/traffic/traffic.h"
#include "common/base/arena.h"
#include "tests/support/analysed.h"

#define RANKS_MAX 200
#define NODES 4
#define MS 1000000ULL

static struct arena arena;
static ProfileTraffic *counted[RANKS_MAX];

static void *room(size_t count, size_t size)
{
    void *items = arena_array(&arena, count, size);

    assert_non_null(items);
    return items;
}

static ProfilePeers *make_peers(void)
{
    ProfilePeers *peers = room(1, sizeof *peers);

    profile_peers__init(peers);
    peers->rank_step = room(RANKS_MAX, sizeof *peers->rank_step);
    peers->messages = room(RANKS_MAX, sizeof *peers->messages);
    peers->bytes = room(RANKS_MAX, sizeof *peers->bytes);
    return peers;
}

/* Rank r is on node r % NODES. */
static void make_ranks(struct analysed *test, uint32_t ranks)
{
    static const char *const names[NODES] = {"n0", "n1", "n2", "n3"};
    struct simulated *nodes[NODES];

    for (int i = 0; i < NODES; i++) {
        nodes[i] = analysed_node(test, 0, names[i]);
        nodes[i]->upload.mode = "full";
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        ProfileProcess *process = simulated_rank(nodes[rank % NODES], "solver", "a", rank, ranks);
        ProfileTraffic *counts = room(1, sizeof *counts);

        simulated_cpu(nodes[rank % NODES], process, 0, "main > solve", 10);
        profile_traffic__init(counts);
        counts->mpi = MPI_COUNTING__EXACT;
        counts->world_rank = rank;
        counts->world_size = ranks;
        counts->sent = make_peers();
        counts->fetched = make_peers();
        counts->calls = room(1, sizeof(ProfileMpiCall *));
        process->traffic = counted[rank] = counts;
    }
}

static int teardown(void **state)
{
    struct analysed *test = *state;

    for (size_t node = 0; node < test->node_count; node++) {
        for (size_t i = 0; i < test->nodes[node]->profile.n_processes; i++)
            test->nodes[node]->profile.processes[i]->traffic = NULL;
    }
    arena_release(&arena);
    return analysed_teardown(state);
}

/* Peers must be added in rising order. */
static void add_peer(ProfilePeers *peers, uint32_t rank, uint64_t bytes)
{
    size_t at = peers->n_bytes;

    for (size_t i = 0; i < at; i++)
        rank -= peers->rank_step[i];
    peers->rank_step[at] = rank;
    peers->messages[at] = 1;
    peers->bytes[at] = bytes;
    peers->n_rank_step = peers->n_messages = peers->n_bytes = at + 1;
}

static ProfileMpiCall *add_call(uint32_t rank, const char *name)
{
    ProfileMpiCall *call = room(1, sizeof *call);

    profile_mpi_call__init(call);
    call->name = (char *)name;
    call->bin_size = room(4, sizeof *call->bin_size);
    call->bin_ranks = room(4, sizeof *call->bin_ranks);
    call->bin_calls = room(4, sizeof *call->bin_calls);
    call->bin_time_ns = room(4, sizeof *call->bin_time_ns);
    call->bin_rough = room(4, sizeof *call->bin_rough);
    counted[rank]->calls[counted[rank]->n_calls++] = call;
    return call;
}

static void add_bin(ProfileMpiCall *call, uint32_t size, uint64_t calls, uint64_t each_ns,
                    bool rough)
{
    size_t at = call->n_bin_size++;

    call->bin_size[at] = size;
    call->bin_ranks[at] = 4;
    call->bin_calls[at] = calls;
    call->bin_time_ns[at] = calls * each_ns;
    call->bin_rough[at] = rough;
    call->n_bin_ranks = call->n_bin_calls = call->n_bin_time_ns = call->n_bin_rough = at + 1;
    call->calls += calls;
    call->time_ns += calls * each_ns;
}

static void assert_bins_match(const json_t *matrix, uint64_t bytes[RANKS_MAX][RANKS_MAX])
{
    long long expected[50][50] = {{0}};
    const json_t *cell;
    size_t i;

    assert_int_equal(count_at(matrix, "ranks_per_bin"), 4);
    assert_int_equal(count_at(matrix, "bins"), 50);
    for (i = 0; i < RANKS_MAX * RANKS_MAX; i++)
        expected[i / RANKS_MAX / 4][i % RANKS_MAX / 4] +=
            (long long)bytes[i / RANKS_MAX][i % RANKS_MAX];
    json_array_foreach(value_at(matrix, "cells"), i, cell)
        expected[count_at(cell, "from")][count_at(cell, "to")] -= count_at(cell, "bytes");
    for (i = 0; i < 50 * 50; i++)
        assert_int_equal(expected[i / 50][i % 50], 0);
}

static void random_traffic_adds_up_in_pairs_nodes_and_bins(void **state)
{
    static uint64_t bytes[RANKS_MAX][RANKS_MAX];
    struct analysed *test = *state;
    const struct matrix *matrix;
    const json_t *run;
    double within = 0;
    double all = 0;
    uint64_t seed = 5;

    make_ranks(test, RANKS_MAX);
    for (uint32_t rank = 0; rank < RANKS_MAX; rank++) {
        for (uint32_t peer = draw(&seed, 9); peer < RANKS_MAX; peer += 1 + draw(&seed, 9)) {
            uint64_t size = 1 + draw(&seed, 100000);
            bool fetches = draw(&seed, 3) == 0;

            add_peer(fetches ? counted[rank]->fetched : counted[rank]->sent, peer, size);
            bytes[fetches ? peer : rank][fetches ? rank : peer] += size;
            within += rank % NODES == peer % NODES ? (double)size : 0;
            all += (double)size;
        }
    }
    matrix = &traffic_of(analyse(test)->runs)->mpi->matrix;
    for (size_t i = 0; i < matrix->pair_count; i++)
        assert_int_equal(matrix->pairs[i].bytes, bytes[matrix->pairs[i].from][matrix->pairs[i].to]);
    assert_near(matrix->bytes, all, 0);
    assert_near(matrix->within_nodes_bytes, within, 0);
    assert_near(matrix->between_nodes_bytes, all - within, 0);
    run = json_array_get(value_at(test->json, "runs"), 0);
    assert_bins_match(value_at(value_at(run, "mpi_traffic"), "matrix"), bytes);
}

/* Each rank is last in a quarter of the small collectives, which take 1 ms, and waits 10 ms in the
 * rest. Nobody waits in the large ones, or in those that were timed roughly. */
static void waiting_is_found_when_ranks_take_turns_to_be_late(void **state)
{
    const struct mpi_call_row *row;

    make_ranks(*state, 4);
    for (uint32_t rank = 0; rank < 4; rank++) {
        ProfileMpiCall *call = add_call(rank, "MPI_Allreduce");

        add_bin(call, 4, 25, MS, false);
        add_bin(call, 4, 75, 11 * MS, false);
        add_bin(call, 4, 1000, MS, true);
        add_bin(call, 24, 10, 100 * MS, false);
    }
    row = traffic_of(analyse(*state)->runs)->mpi->calls;
    assert_near(row->time_s.mean, 2.85, 1e-6);
    assert_near(row->wait_s.min, 0.75, 1e-4);
    assert_near(row->wait_s.max, 0.75, 1e-4);
}

static void a_rank_that_could_not_count_is_no_zero(void **state)
{
    struct analysed *test = *state;
    const struct run *run;

    make_ranks(test, 4);
    add_call(0, "MPI_Send")->calls = 6;
    add_call(1, "MPI_Send")->calls = 3;
    counted[3]->incomplete = true;
    run = analyse(test)->runs;
    assert_near(find_function(run, "MPI_Send")->calls->mean, 3, 0);
    assert_true(isnan(traffic_of(run)->mpi->calls->by_rank[3].calls));
    assert_true(isnan(traffic_of(run)->mpi->calls->total_bytes));
    assert_text_has(test->text, "MPI calls could be counted in only 3 of 4 ranks");
}

static void worlds_of_one_rank_each_make_no_matrix(void **state)
{
    const struct matrix *matrix;

    make_ranks(*state, 4);
    for (int rank = 0; rank < 4; rank++) {
        counted[rank]->world_rank = 0;
        counted[rank]->world_size = 1;
        add_peer(counted[rank]->sent, 0, 100);
    }
    matrix = &traffic_of(analyse(*state)->runs)->mpi->matrix;
    assert_int_equal(matrix->pair_count, 0);
    assert_near(matrix->unplaced_bytes, 400, 0);
}

static void a_peer_outside_the_world_is_refused(void **state)
{
    struct analysed *test = *state;
    const Upload *upload;
    struct error err;

    make_ranks(test, 4);
    add_peer(counted[0]->sent, 4, 100);
    upload = simulated_upload(test->nodes[0]);
    assert_null(profile_decode(upload->profile.data, upload->profile.len, &err));
    assert_text_has(err.text, "section 'traffic' of the profile's process 0 is damaged");
}

static void ranks_that_mpi_reordered_get_its_numbers(void **state)
{
    static const uint32_t world_ranks[NODES] = {2, 0, 3, 1};
    struct analysed *test = *state;
    const struct matrix *matrix;
    const struct run *run;

    make_ranks(test, NODES);
    for (uint32_t task = 0; task < NODES; task++)
        counted[task]->world_rank = world_ranks[task];
    add_peer(counted[0]->sent, 3, 100);
    run = analyse(test)->runs;
    matrix = &traffic_of(run)->mpi->matrix;
    assert_int_equal(run->ranks_reported, NODES);
    assert_int_equal(run->rank_rows[2].rank, 2);
    assert_string_equal(run->rank_rows[2].node, "n0");
    assert_int_equal(matrix->pair_count, 1);
    assert_int_equal(matrix->pairs[0].from, 2);
    assert_int_equal(matrix->pairs[0].to, 3);
    assert_true(matrix->unplaced_bytes == 0 && matrix->between_nodes_bytes == 100);
}

static void ranks_of_several_worlds_keep_the_launchers_numbers(void **state)
{
    struct analysed *test = *state;
    const struct run *run;

    make_ranks(test, NODES);
    counted[1]->world_rank = 0;
    add_peer(counted[1]->sent, 3, 100);
    run = analyse(test)->runs;
    assert_string_equal(run->rank_rows[1].node, "n1");
    assert_true(traffic_of(run)->mpi->matrix.unplaced_bytes == 100);
}

int main(void)
{
#define TEST(test) cmocka_unit_test_setup_teardown(test, analysed_setup, teardown)
    const struct CMUnitTest tests[] = {
        TEST(ranks_that_mpi_reordered_get_its_numbers),
        TEST(ranks_of_several_worlds_keep_the_launchers_numbers),
        TEST(random_traffic_adds_up_in_pairs_nodes_and_bins),
        TEST(waiting_is_found_when_ranks_take_turns_to_be_late),
        TEST(a_rank_that_could_not_count_is_no_zero),
        TEST(worlds_of_one_rank_each_make_no_matrix),
        TEST(a_peer_outside_the_world_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
