/* The detector of changes, on series made by hand and on seeded simulated ones. */
/* tests/run: computes, 7 s */
#include <math.h>

#include "tests/support/analysed.h"
#include "tests/support/histories.h"

#define SOLVE 1
#define PACK 2
#define NEW_NAME 3
#define WRITE 4
#define MPI_WAIT (-5)

struct series {
    struct point points[HISTORY_RUNS];
    size_t count;
    struct change found[HISTORY_RUNS];
};

/* Adds runs with two functions, which differ by a few parts in a thousand. */
static void add_runs(struct series *series, size_t runs, struct point_function one,
                     struct point_function other)
{
    for (; runs > 0; runs--, series->count++) {
        struct point *point = &series->points[series->count];
        float pace = 1 + 0.002F * (float)(series->count * 7 % 5);

        *point = (struct point){
            .start_us = (int64_t)series->count,
            .seconds = pace * (one.seconds + other.seconds),
            .function_count = 2,
            .functions = {{one.key, pace * one.seconds}, {other.key, pace * other.seconds}},
        };
    }
}

static void add_plain_runs(struct series *series, size_t runs, float solve_s, float pack_s)
{
    add_runs(series, runs, (struct point_function){SOLVE, solve_s},
             (struct point_function){PACK, pack_s});
}

static size_t replay(struct series *series)
{
    return history_replay(series->points, series->count, series->found);
}

static struct change_size measure_only_change(struct series *series, long long ranks)
{
    struct sides sides;

    assert_int_equal(replay(series), 1);
    sides = change_sides(series->points, 0, series->found[0].at, series->count);
    return change_measure(&series->found[0], &sides, ranks);
}

static void ten_steady_runs_and_five_slower_ones_are_enough(void **state)
{
    struct series series = {0};
    struct change_size size;

    (void)state;
    add_plain_runs(&series, 10, 70, 30);
    add_plain_runs(&series, 5, 70, 40);
    size = measure_only_change(&series, 1);
    assert_int_equal(series.found[0].at, 10);
    assert_int_equal(series.found[0].direction, 1);
    assert_int_equal(size.blame.key, PACK);
    assert_near(size.after_s / size.before_s, 1.1, 0.005);
    assert_true(size.lasted && size.low_pct > 5 && size.low_pct < 10 && size.high_pct > 10);
}

static void a_few_slow_runs_are_no_change(void **state)
{
    (void)state;
    for (size_t slow = 1; slow < CHANGE_SIDE_MIN; slow++) {
        struct series series = {0};

        add_plain_runs(&series, 20, 70, 30);
        add_plain_runs(&series, slow, 270, 30);
        add_plain_runs(&series, 20, 70, 30);
        assert_int_equal(replay(&series), 0);
    }
}

static void the_end_of_a_short_slow_spell_is_found_too(void **state)
{
    struct series series = {0};

    (void)state;
    add_plain_runs(&series, 20, 70, 30);
    add_plain_runs(&series, 4, 80, 30);
    add_plain_runs(&series, 5, 70, 30);
    assert_int_equal(replay(&series), 2);
    assert_int_equal(series.found[1].at, 24);
    assert_int_equal(series.found[1].direction, -1);
}

static void time_that_only_moved_is_no_change(void **state)
{
    struct series series = {0};

    (void)state;
    add_plain_runs(&series, 15, 70, 30);
    add_plain_runs(&series, 15, 95, 5);
    add_runs(&series, 15, (struct point_function){NEW_NAME, 95}, (struct point_function){PACK, 5});
    assert_int_equal(replay(&series), 0);
}

static void a_rename_in_the_slower_build_is_not_blamed(void **state)
{
    struct series series = {0};

    (void)state;
    add_plain_runs(&series, 10, 70, 30);
    add_runs(&series, 5, (struct point_function){NEW_NAME, 70}, (struct point_function){PACK, 50});
    assert_int_equal(measure_only_change(&series, 1).blame.key, PACK);
}

static void one_slow_rank_is_blamed_on_its_work_and_not_on_the_others_wait(void **state)
{
    struct series series = {0};

    (void)state;
    add_runs(&series, 10, (struct point_function){SOLVE, 20}, (struct point_function){MPI_WAIT, 5});
    add_runs(&series, 5, (struct point_function){SOLVE, 25}, (struct point_function){MPI_WAIT, 40});
    assert_int_equal(measure_only_change(&series, 8).blame.key, SOLVE);
    assert_int_equal(measure_only_change(&series, 1).blame.key, MPI_WAIT);
}

static void a_function_shows_what_noisy_output_hides(void **state)
{
    static const float write_s[] = {10, 55, 30, 70, 40};
    struct series series = {0};

    (void)state;
    for (size_t run = 0; run < 30; run++)
        add_runs(&series, 1, (struct point_function){SOLVE, run < 20 ? 50 : 60},
                 (struct point_function){WRITE, write_s[run % 5]});
    assert_int_equal(measure_only_change(&series, 1).blame.key, SOLVE);
    assert_int_equal(series.found[0].found_by, SOLVE);
    assert_int_equal(series.found[0].at, 20);
}

static void the_jitter_of_a_very_short_run_is_no_change(void **state)
{
    struct series series = {0};

    (void)state;
    add_plain_runs(&series, 10, 0.1F, 0.1F);
    add_plain_runs(&series, 10, 0.1F, 0.15F);
    assert_int_equal(replay(&series), 0);
}

static void unnamed_functions_keep_their_key_across_builds(void **state)
{
    (void)state;
    assert_int_equal(function_key("libx.so.1.2+0x40", "USER"),
                     function_key("libx.so.2+0x9", "USER"));
    assert_int_not_equal(function_key("libx.so+0x40", "USER"), function_key("pw.x+0x40", "USER"));
    assert_string_equal(function_lasting_name("pw.x+0x48bc10").text, "[unnamed in pw.x]");
}

/* `make bench-regressions` measures the same on ten times as many. */
static void simulated_shifts_are_found_and_steady_series_left_alone(void **state)
{
    struct rates shifted = history_rates(REPORTING_SEEDS, 500, 0.03, 0.1);

    (void)state;
    assert_true(shifted.found >= 0.95);
    assert_true(shifted.blamed >= 0.9);
    assert_near(shifted.covered, 0.95, 0.03);
    assert_true(history_rates(REPORTING_SEEDS, 300, 0.03, 0).flagged <= 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_steady_runs_and_five_slower_ones_are_enough),
        cmocka_unit_test(a_few_slow_runs_are_no_change),
        cmocka_unit_test(the_end_of_a_short_slow_spell_is_found_too),
        cmocka_unit_test(time_that_only_moved_is_no_change),
        cmocka_unit_test(a_rename_in_the_slower_build_is_not_blamed),
        cmocka_unit_test(one_slow_rank_is_blamed_on_its_work_and_not_on_the_others_wait),
        cmocka_unit_test(a_function_shows_what_noisy_output_hides),
        cmocka_unit_test(the_jitter_of_a_very_short_run_is_no_change),
        cmocka_unit_test(unnamed_functions_keep_their_key_across_builds),
        cmocka_unit_test(simulated_shifts_are_found_and_steady_series_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
