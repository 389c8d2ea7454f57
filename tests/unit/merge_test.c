/* The arithmetic of merging: published vectors, and properties of seeded random jobs. */
#include <math.h>
#include <string.h>

#include "analysis/core/by_rank.h"
#include "analysis/core/stats.h"
#include "analysis/sections/callers/callers.h"
#include "tests/support/analysed.h"

#define SEEDS 40
#define NODES 5
#define RANKS_PER_NODE 3
#define RANKS (NODES * RANKS_PER_NODE)

static const char *const leaves[] = {
    "solve", "pack", "walk", "exp", "MPI_Send", "write",
};
static const char *const stacks[] = {
    "main > solve",
    "main > solve > pack",
    "main > walk > walk",
    "main > solve > exp@libm.so.6",
    "main > MPI_Send@libmpi.so.40 > write@libc.so.6",
    "main > write@libc.so.6",
};

#define STACKS (sizeof stacks / sizeof *stacks)

static void imbalance_matches_craypats_published_rows(void **state)
{
    static const double rows[][4] = {
        {768, 73456.9, 112538, 34.8},
        {512, 3582.1, 3921, 8.7},
        {768, 38.8, 29835, 100.0},
        {512, 610.0, 1053, 42.2},
        {1, 5, 5, 0},
        {4, 0, 0, 0},
    };

    (void)state;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct sampling sampling = sampling_of((size_t)rows[i][0], 1);
        struct spread spread = {.mean = rows[i][1], .max = rows[i][2]};

        assert_near(imbalance_of(&spread, &sampling).pct, rows[i][3], 0.05);
    }
}

static void the_noise_floor_of_512_ranks_with_100_samples_is_23_pct(void **state)
{
    struct sampling sampling = sampling_of(512, 0.01);

    (void)state;
    assert_near(imbalance_of(&(struct spread){.mean = 1, .max = 1}, &sampling).noise_pct, 23, 0.5);
}

static size_t findings_for(struct analysed *test, double first_rank_s, double others_s)
{
    struct simulated *sim = analysed_node(test, 0, "n1");

    sim->upload.sequence = test->node_count;
    for (uint32_t rank = 0; rank < 64; rank++)
        simulated_cpu(sim, simulated_rank(sim, "app", "0", rank, 64), 0, "main",
                      rank ? others_s : first_rank_s);
    return analyse(test)->runs[0].finding_count;
}

static void no_finding_is_raised_within_the_noise_or_for_a_trifle(void **state)
{
    struct analysed *test = *state;

    assert_int_equal(findings_for(test, 1.3, 1), 0);
    assert_int_equal(findings_for(test, 1030, 1000), 0);
    assert_int_equal(findings_for(test, 130, 100), 1);
    assert_string_equal(test->job->runs[0].findings[0].text,
                        "Rank 0 computes 1.3 times as long as rank 1, which ends early. Even work "
                        "would save about 29.5 s. Turn on the program's load balancing, or split "
                        "its input more evenly.");
    assert_near(test->job->runs[0].findings[0].saving_core_s, 63 * 30, 0.01);
}

/* Leaves in `seconds` what each rank spent under each stack; a third of them are 0. */
static void simulate_job(struct analysed *test, uint64_t seed, double seconds[RANKS][STACKS])
{
    static const char *const names[NODES] = {"n3", "n1", "n10", "n2", "n4"};

    while (test->node_count > 0)
        simulated_destroy(test->nodes[--test->node_count]);
    for (uint32_t node = 0; node < NODES; node++) {
        struct simulated *sim = analysed_node(test, node % 2, names[node]);

        simulated_cpu(sim, simulated_process(sim, "post"), 0, "main", 0.25);
        for (uint32_t rank = node; rank < RANKS; rank += NODES) {
            ProfileProcess *process = simulated_rank(sim, "app", "launch", rank, RANKS);
            size_t first = draw(&seed, STACKS);

            for (size_t i = 0; i < STACKS; i++) {
                size_t stack = (first + i) % STACKS;

                seconds[rank][stack] = draw(&seed, 3) ? (1 + draw(&seed, 500)) / 100.0 : 0;
                (draw(&seed, 4) ? simulated_cpu : simulated_blocked)(sim, process, 0, stacks[stack],
                                                                     seconds[rank][stack]);
            }
        }
    }
}

static void check_against_recount(const struct run *run, double seconds[RANKS][STACKS],
                                  size_t stack)
{
    const struct function_row *row = find_function(run, leaves[stack]);
    struct by_rank times = {.run = run, .wanted = run->function_count};
    uint32_t least = 0;
    uint32_t most = 0;
    double sum = 0;

    assert_non_null(row);
    assert_int_equal(by_rank_read(&times, row - run->functions), 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        least = seconds[rank][stack] < seconds[least][stack] ? rank : least;
        most = seconds[rank][stack] > seconds[most][stack] ? rank : most;
        sum += seconds[rank][stack];
        assert_near(times.self_s[rank], seconds[rank][stack], 1e-5);
        assert_true(!times.total_s || times.total_s[rank] >= times.self_s[rank]);
    }
    by_rank_release(&times);
    assert_int_equal(row->self_s.min_rank, least);
    assert_int_equal(row->self_s.max_rank, most);
    assert_near(row->self_s.min, seconds[least][stack], 1e-5);
    assert_near(row->self_s.mean, sum / RANKS, 1e-5);
    assert_near(row->self_s.max, seconds[most][stack], 1e-5);
}

/* Read in turn, the lists have each function's own figures, whether or not it has callees. */
static void check_lists_by_rank(const struct run *run)
{
    struct by_rank times = {.run = run, .wanted = run->function_count};

    for (size_t i = 0; i < run->function_count; i++) {
        const struct function_row *row = &run->functions[i];
        double self_s = 0;
        double total_s = 0;

        assert_int_equal(by_rank_read(&times, i), 0);
        for (uint32_t rank = 0; rank < RANKS; rank++) {
            self_s += times.self_s[rank];
            total_s += (times.total_s ?: times.self_s)[rank];
        }
        assert_near(self_s / RANKS, row->self_s.mean, 1e-5);
        assert_near(total_s / RANKS, row->total_s.mean, 1e-5);
    }
    assert_int_equal(by_rank_read(&times, run->function_count), 0);
    assert_null(times.self_s);
    by_rank_release(&times);
}

static void spreads_equal_a_plain_recount(void **state)
{
    double seconds[RANKS][STACKS];

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const struct run *run;

        simulate_job(*state, seed, seconds);
        run = analyse(*state)->runs;
        for (size_t stack = 0; stack < STACKS; stack++)
            check_against_recount(run, seconds, stack);
        check_lists_by_rank(run);
    }
}

static const char *const recursing[] = {"a", "b", "c", "d"};

#define RECURSING (sizeof recursing / sizeof *recursing)
#define RANDOM_STACKS 30
#define RANDOM_DEPTH 7

/* Adds its time to `total_s` once for each function that it has. */
static void simulate_random_stack(struct simulated *sim, ProfileProcess *process, uint64_t *seed,
                                  double total_s[RECURSING])
{
    char stack[sizeof "main" + RANDOM_DEPTH * sizeof " > a"];
    char *end = stpcpy(stack, "main");
    double seconds = (1 + draw(seed, 100)) / 100.0;
    bool has[RECURSING] = {0};

    for (uint32_t depth = draw(seed, RANDOM_DEPTH + 1); depth > 0; depth--) {
        uint32_t function = draw(seed, RECURSING);

        end = stpcpy(stpcpy(end, " > "), recursing[function]);
        has[function] = true;
    }
    simulated_cpu(sim, process, 0, stack, seconds);
    for (size_t i = 0; i < RECURSING; i++)
        total_s[i] += has[i] ? seconds : 0;
}

static double time_from_callers(const struct run *run, const char *callee)
{
    const struct callers *callers = callers_of(run);
    double seconds = 0;

    for (size_t i = 0; i < callers->count; i++)
        seconds += strcmp(callers->calls[i].callee, callee) == 0 ? callers->calls[i].mean_s : 0;
    return seconds;
}

static void totals_and_callers_of_recursing_functions_equal_a_plain_recount(void **state)
{
    struct analysed *test = *state;

    for (uint64_t round = 1; round <= SEEDS; round++) {
        struct simulated *sim = analysed_node(test, 0, "n1");
        double total_s[RECURSING] = {0};
        uint64_t seed = round;
        const struct run *run;

        for (uint32_t rank = 0; rank < RANKS_PER_NODE; rank++) {
            ProfileProcess *process = simulated_rank(sim, "app", "launch", rank, RANKS_PER_NODE);

            process->leader = rank > 0;
            for (int i = 0; i < RANDOM_STACKS; i++)
                simulate_random_stack(sim, process, &seed, total_s);
        }
        run = analyse(test)->runs;
        for (size_t i = 0; i < RECURSING; i++) {
            double mean_s = total_s[i] / RANKS_PER_NODE;

            assert_near(find_function(run, recursing[i])->total_s.mean, mean_s, 1e-4);
            assert_near(time_from_callers(run, recursing[i]), mean_s, 1e-4);
        }
        simulated_destroy(test->nodes[--test->node_count]);
    }
}

static void shares_add_up(void **state)
{
    double seconds[RANKS][STACKS];

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const struct run *run;
        double functions_s = 0;
        double groups_s = 0;

        simulate_job(*state, seed, seconds);
        run = analyse(*state)->runs;
        for (size_t i = 0; i < run->function_count; i++)
            functions_s += run->functions[i].self_s.mean;
        for (size_t i = 0; i < run->group_count; i++)
            groups_s += run->groups[i].self_s.mean;
        assert_near(functions_s, run->time_s, 1e-5);
        assert_near(groups_s, run->time_s, 1e-5);
        assert_near(find_function(run, "main")->total_s.mean, run->time_s, 1e-5);
        assert_near(run->parallel_efficiency, run->load_balance * run->communication_efficiency,
                    1e-9);
    }
}

static void the_order_of_adding_changes_nothing(void **state)
{
    struct analysed *test = *state;
    double seconds[RANKS][STACKS];

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t shuffle = seed;
        json_t *first;

        simulate_job(test, seed, seconds);
        analyse(test);
        first = json_incref(test->json);
        for (size_t i = NODES - 1; i > 0; i--) {
            size_t other = draw(&shuffle, i);
            struct simulated *moved = test->nodes[i];

            test->nodes[i] = test->nodes[other];
            test->nodes[other] = moved;
        }
        analyse(test);
        assert_true(json_equal(first, test->json));
        json_decref(first);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(imbalance_matches_craypats_published_rows),
        ANALYSED_TEST(the_noise_floor_of_512_ranks_with_100_samples_is_23_pct),
        ANALYSED_TEST(no_finding_is_raised_within_the_noise_or_for_a_trifle),
        ANALYSED_TEST(spreads_equal_a_plain_recount),
        ANALYSED_TEST(totals_and_callers_of_recursing_functions_equal_a_plain_recount),
        ANALYSED_TEST(shares_add_up),
        ANALYSED_TEST(the_order_of_adding_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
