/* The collector's reading of traffic counts that are very large, or that a program has scribbled
 * on. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/sections/traffic/traffic.h"
#include "sampler/collector/probes/traffic/reader.h"
#include "sampler/traffic.h"
#include "tests/support/analysed.h"

#define WORLD 100000

static struct traffic_counts *map_traffic(int *fd)
{
    struct traffic_counts *traffic;

    *fd = memfd_create("segment", 0);
    assert_int_equal(ftruncate(*fd, (off_t)traffic_end()), 0);
    traffic = mmap(NULL, sizeof *traffic, PROT_READ | PROT_WRITE, MAP_SHARED, *fd,
                   (off_t)traffic_offset());
    assert_ptr_not_equal(traffic, MAP_FAILED);
    traffic->mpi = TRAFFIC_MPI_EXACT;
    traffic->world_size = WORLD;
    return traffic;
}

static void a_rank_with_too_many_peers_keeps_the_heaviest(void **state)
{
    struct arena arena = {0};
    const ProfileTraffic *message;
    uint64_t bytes = 0;
    int fd;
    struct traffic_counts *traffic = map_traffic(&fd);

    (void)state;
    for (uint32_t peer = 0; peer < WORLD; peer++)
        traffic->tallies[traffic->tally_count++] = (struct tally_counts){
            .key = tally_key(TALLY_SENT, 0, 0, peer, 0), .messages = 1, .bytes = peer};
    message = traffic_read(fd, WORLD, &arena);
    assert_int_equal(message->sent->n_bytes, 167);
    assert_int_equal(message->sent->rank_step[0], WORLD - 167);
    for (size_t i = 0; i < message->sent->n_bytes; i++)
        bytes += message->sent->bytes[i];
    assert_int_equal(bytes + message->unplaced_bytes, (uint64_t)WORLD * (WORLD - 1) / 2);
    arena_release(&arena);
    munmap(traffic, sizeof *traffic);
    close(fd);
}

static uint64_t draw_figure(uint64_t *seed)
{
    return (uint64_t)draw(seed, UINT32_MAX) << draw(seed, 64);
}

static void scribble(struct traffic_counts *traffic, uint64_t *seed)
{
    traffic->tally_count = traffic->file_count = UINT32_MAX;
    for (size_t i = 0; i < 20000; i++)
        traffic->tallies[i] = (struct tally_counts){
            .key = tally_key(draw(seed, 8), draw(seed, 2) * draw(seed, 256), draw(seed, 256),
                             (uint32_t)draw_figure(seed) % (2 * WORLD), draw(seed, 256)),
            .calls = draw_figure(seed),
            .ticks = draw_figure(seed),
            .rough_ns = draw_figure(seed),
            .messages = draw_figure(seed),
            .bytes = draw_figure(seed)};
    for (size_t i = 0; i < sizeof traffic->files; i++)
        ((uint8_t *)traffic->files)[i] = (uint8_t)draw(seed, 256);
}

static void a_scribbled_count_still_gives_a_profile_that_can_be_reported(void **state)
{
    struct analysed *test = *state;
    struct simulated *node = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(node, "solver", "a", 0, 1);
    struct arena arena = {0};
    uint64_t seed = 7;
    int fd;
    struct traffic_counts *traffic = map_traffic(&fd);

    scribble(traffic, &seed);
    simulated_cpu(node, process, 0, "main > solve", 10);
    process->traffic = traffic_read(fd, 1, &arena);
    assert_non_null(process->traffic);
    assert_int_equal(analyse(test)->profiles_unreadable, 0);
    assert_non_null(traffic_of(test->job->runs)->mpi);
    assert_text_has(test->text, "solve");
    process->traffic = NULL;
    arena_release(&arena);
    munmap(traffic, sizeof *traffic);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_with_too_many_peers_keeps_the_heaviest),
        ANALYSED_TEST(a_scribbled_count_still_gives_a_profile_that_can_be_reported),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
