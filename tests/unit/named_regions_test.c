/* The stopwatch's arithmetic, the merging of named regions, and findings beside a stop. */
#include "analysis/sections/regions/regions.h"
#include "common/format/extension.h"
#include "sampler/stopwatch.h"
#include "tests/support/analysed.h"

#define SPANS 50
#define RANKS 12
#define NAMES 5

static void a_stopwatch_reads_the_sum_of_its_spans_at_any_moment(void **state)
{
    uint64_t starts_us[SPANS] = {0};
    uint64_t now_us = 1ULL << 52; /* so late that a time does not fit beside the count */
    uint64_t expected_us = 0;
    uint64_t running = 0;
    uint64_t word = 0;
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 10000; round++) {
        uint64_t *start_us = &starts_us[draw(&seed, SPANS)];
        uint64_t passed_us = draw(&seed, 100000000);

        word += *start_us ? -stopwatch_step(now_us) : stopwatch_step(now_us);
        running += *start_us ? -1 : 1;
        *start_us = *start_us ? 0 : now_us;
        now_us += passed_us;
        expected_us += running * passed_us;
        assert_int_equal(stopwatch_running(word), running);
        assert_int_equal(stopwatch_us(word, now_us), expected_us);
    }
    assert_int_equal(stopwatch_us(stopwatch_step(1000), 999), 0);
}

static void assert_spread_of(const struct spread *spread, const double seconds[RANKS])
{
    uint32_t least = 0;
    uint32_t most = 0;
    double sum = 0;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        least = seconds[rank] < seconds[least] ? rank : least;
        most = seconds[rank] > seconds[most] ? rank : most;
        sum += seconds[rank];
    }
    assert_int_equal(spread->min_rank, least);
    assert_int_equal(spread->max_rank, most);
    assert_near(spread->min, seconds[least], 1e-9);
    assert_near(spread->max, seconds[most], 1e-9);
    assert_near(spread->mean, sum / RANKS, 1e-9);
}

static void regions_that_some_ranks_lack_merge_as_zeros(void **state)
{
    static char names[NAMES][2] = {"a", "b", "c", "d", "e"};
    struct arena arena = {0};
    struct simulated *node = analysed_node(*state, 0, "n1");
    double seconds[NAMES][RANKS] = {0};
    const struct run *run;
    uint64_t seed = 3;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ProfileProcess *process = simulated_rank(node, "solver", "0", rank, RANKS);
        ProfileNamedRegions message = PROFILE_NAMED_REGIONS__INIT;
        ProfileNamedRegions__Region regions[NAMES];
        ProfileNamedRegions__Region *list[NAMES];

        simulated_cpu(node, process, 0, "main", 100);
        message.regions = list;
        for (uint32_t i = 0; i < NAMES; i++) {
            if (draw(&seed, NAMES) > i + 1)
                continue;
            seconds[i][rank] = 1 + draw(&seed, 90);
            profile_named_regions__region__init(&regions[i]);
            regions[i].name = names[i];
            regions[i].total_us = (uint64_t)seconds[i][rank] * 1000000;
            list[message.n_regions++] = &regions[i];
        }
        assert_int_equal(extension_add(&process->base, &message.base, &arena), 0);
    }
    run = analyse(*state)->runs;
    assert_int_equal(named_regions_of(run)->count, NAMES);
    for (size_t i = 0; i < NAMES; i++) {
        const struct named_region_row *row = &named_regions_of(run)->rows[i];

        assert_spread_of(&row->total_s, seconds[row->name[0] - 'a']);
        assert_true(i == 0 || row->total_s.mean <= row[-1].total_s.mean);
    }
    arena_release(&arena);
}

static void a_finding_rests_on_the_sampled_part_alone(void **state)
{
    struct simulated *node = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_rank(node, "solver", "0", 0, 1);
    const struct run *run;

    simulated_cpu(node, process, 0, "main", 5);
    simulated_cpu(node, process, 0, "main > malloc@libc.so.6", 5);
    process->stopped_us = process->threads[0]->stopped_cpu_us = 90000000;
    process->end_us += process->stopped_us;
    run = analyse(*state)->runs;
    assert_near(run->cpu_s, 100, 1e-6);
    assert_near(run->time_s, 10, 1e-6);
    assert_int_equal(run->finding_count, 1);
    assert_text_has(run->findings[0].text, "50% of the CPU time goes to allocating");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopwatch_reads_the_sum_of_its_spans_at_any_moment),
        ANALYSED_TEST(regions_that_some_ranks_lack_merge_as_zeros),
        ANALYSED_TEST(a_finding_rests_on_the_sampled_part_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
