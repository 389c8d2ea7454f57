/* The arithmetic of mode heap: its sampling, its histories and its mappings. */
#include <math.h>

#include "common/base/clock.h"
#include "sampler/heap/mappings.h"
#include "sampler/heap/sampling.h"
#include "tests/support/analysed.h"

#define KINDS 4
#define ROUNDS 200000
#define PAGES 64

static struct share weigh(struct heap_sampling *sampling, uint64_t size, uint64_t live_bytes)
{
    if (sampling_passes_over(sampling, size))
        return (struct share){0};
    return sampling_weigh(sampling, size, live_bytes);
}

/* Each round is as long as the shortest interval, which is the worst for a fixed step. */
static void sizes_that_take_turns_each_get_their_bytes(void **state)
{
    static const uint64_t sizes[KINDS] = {512, 3584, 20 * KIB, 40 * KIB};
    struct share sums[KINDS] = {0};
    struct heap_sampling sampling = {0};

    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < KINDS; i++) {
            struct share share = weigh(&sampling, sizes[i], round % 1000 * MIB / 4);

            sums[i].counted.bytes += share.counted.bytes;
            sums[i].counted.variance_kib2 += share.counted.variance_kib2;
            sums[i].gauged_bytes += share.gauged_bytes;
        }
    }
    for (int i = 0; i < KINDS; i++) {
        double margin = 6 * sqrt((double)sums[i].counted.variance_kib2) * KIB;
        double truth = (double)sizes[i] * ROUNDS;

        assert_true(margin < truth / 3);
        assert_near((double)sums[i].counted.bytes, truth, margin);
        assert_near((double)sums[i].gauged_bytes, truth, margin);
    }
}

static void a_large_block_always_stands_for_itself(void **state)
{
    struct heap_sampling sampling = {0};
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 10000; round++) {
        uint64_t size = 128 * KIB + draw(&seed, 1000);
        struct share share = weigh(&sampling, size, 0);

        assert_int_equal(share.counted.bytes, size);
        assert_int_equal(share.counted.variance_kib2, 0);
        weigh(&sampling, draw(&seed, 100000), 0);
    }
}

/* Returns the samples of the last second. */
static uint64_t allocate_for(struct heap_sampling *sampling, uint64_t *now_ns,
                             uint64_t bytes_a_second)
{
    uint64_t end_ns = *now_ns + 4 * NS_PER_S;
    uint64_t samples = 0;

    for (; *now_ns < end_ns; *now_ns += 32 * KIB * NS_PER_S / bytes_a_second) {
        if (weigh(sampling, 32 * KIB, 0).counted.bytes == 0)
            continue;
        sampling_keep_pace(sampling, *now_ns);
        samples += end_ns - *now_ns <= NS_PER_S;
    }
    return samples;
}

static void the_interval_follows_a_threads_pace_both_ways(void **state)
{
    struct heap_sampling sampling = {0};
    uint64_t now_ns = NS_PER_S;

    (void)state;
    assert_in_range(allocate_for(&sampling, &now_ns, 1000 * MIB), 1800, 2200);
    assert_in_range(allocate_for(&sampling, &now_ns, 20000 * MIB), 3500, 4500);
    assert_in_range(allocate_for(&sampling, &now_ns, 10 * MIB), 140, 170);
}

static void a_history_has_the_mean_of_each_slice(void **state)
{
    static uint32_t kib_at[30000];
    struct heap_history history = {0};
    uint64_t seed = 2;
    uint64_t now_ms = 0;
    uint64_t slice_ms;

    (void)state;
    while (now_ms < 20000) {
        uint32_t kib = draw(&seed, 1000000);

        for (uint32_t left = draw(&seed, now_ms < 100 ? 3 : 5000); left > 0; left--)
            kib_at[now_ms++] = kib;
        heap_history_advance(&history, now_ms, kib * KIB);
    }
    slice_ms = heap_history_slice_ms(&history);
    assert_int_equal(history.filled, now_ms / slice_ms);
    assert_in_range(history.filled, HEAP_HISTORY_POINTS / 2, HEAP_HISTORY_POINTS);
    for (uint32_t i = 0; i < history.filled; i++) {
        uint64_t sum = 0;

        for (uint64_t at = i * slice_ms; at < (i + 1) * slice_ms; at++)
            sum += kib_at[at];
        assert_int_equal(heap_history_mean_kib(&history, i, i + 1), sum / slice_ms);
    }
}

static uint64_t released[PAGES];

static void release(const struct share *share)
{
    released[share->row] += share->counted.bytes;
}

static void cutting_mappings_releases_just_the_pages_that_go(void **state)
{
    uint64_t births[PAGES] = {0};
    uint64_t expected[PAGES] = {0};
    uint64_t seed = 3;

    (void)state;
    for (uint64_t birth = 1; birth < 5000; birth++) {
        uint32_t first = draw(&seed, PAGES);
        uint32_t end = first + 1 + draw(&seed, PAGES - first);
        bool adds = draw(&seed, 2);
        uint64_t latest_birth = adds ? birth : excess(birth, draw(&seed, 8));
        struct address_range range = {first * SEGMENT_PAGE, end * SEGMENT_PAGE};
        struct share share = {{range.end - range.start, 0}, 0, birth % PAGES};

        assert_true(mappings_cut(range, latest_birth, release));
        assert_true(!adds || mappings_add(range, &share, birth));
        for (uint32_t page = first; page < end; page++) {
            if (births[page] > latest_birth)
                continue;
            expected[births[page] % PAGES] += births[page] ? SEGMENT_PAGE : 0;
            births[page] = adds ? birth : 0;
        }
        assert_memory_equal(released, expected, sizeof expected);
        for (uint32_t page = 0; page < PAGES; page++)
            assert_int_equal(mappings_have(page * SEGMENT_PAGE), births[page] > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_that_take_turns_each_get_their_bytes),
        cmocka_unit_test(a_large_block_always_stands_for_itself),
        cmocka_unit_test(the_interval_follows_a_threads_pace_both_ways),
        cmocka_unit_test(a_history_has_the_mean_of_each_slice),
        cmocka_unit_test(cutting_mappings_releases_just_the_pages_that_go),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
