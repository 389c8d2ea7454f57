/* Whose time a verdict rests on, when "healthy" is earned, and what holds for a job of any shape.
 * All jobs are simulated. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "analysis/sections/callers/callers.h"
#include "tests/support/analysed.h"

#define JOIN "main > pthread_join@libc.so.6"
#define RANDOM_JOBS 150

static ProfileProcess *add_serial(struct analysed *test, const char *stack, double cpu_s)
{
    struct simulated *sim = analysed_node(test, (uint32_t)test->node_count, "n1");
    ProfileProcess *process = simulated_process(sim, "app");

    simulated_cpu(sim, process, 0, stack, cpu_s);
    return process;
}

static void workers_stand_in_for_the_main_threads_wait(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = add_serial(test, "main > load", 1);
    const struct run *run;

    simulated_blocked(test->nodes[0], process, 0, JOIN, 9);
    for (size_t thread = 1; thread <= 2; thread++) {
        simulated_cpu(test->nodes[0], process, thread, "worker > align", 6);
        simulated_blocked(test->nodes[0], process, thread, "worker > read@libc.so.6", 3);
    }
    run = analyse(test)->runs;
    assert_int_equal(run->verdict, VERDICT_COMPUTE);
    assert_near(run->time_s, 10, 1e-4);
    assert_near(run->delegated_s, 8, 1e-4);
    assert_near(run->activity_s[ACTIVITY_IO], 8.0 / 3, 1e-4);
    assert_string_equal(run->functions[0].name, "align");
    assert_near(run->functions[0].all_threads_cpu_s, 12, 1e-4);
    assert_string_equal(callers_of(run)->calls[0].caller, "worker");
    assert_near(callers_of(run)->calls[0].mean_s, run->functions[0].self_s.mean, 1e-4);
}

/* The workers may have run beside the main thread, and all slept afterwards. */
static void a_wait_that_workers_need_not_have_covered_gets_no_verdict(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = add_serial(test, "main > solve", 3);
    const struct run *run;

    simulated_blocked(test->nodes[0], process, 0, JOIN, 7);
    for (size_t thread = 1; thread <= 3; thread++)
        simulated_cpu(test->nodes[0], process, thread, "worker > solve", 3);
    run = analyse(test)->runs;
    assert_near(run->delegated_s, 0, 0);
    assert_int_equal(run->verdict, VERDICT_UNKNOWN);
}

static const struct run *simulate_waiting_ranks(struct analysed *test, const char *wait)
{
    struct simulated *sim = analysed_node(test, 0, "n1");

    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(sim, "train", "launch", rank, 2);

        simulated_cpu(sim, process, 0, "main > step", rank ? 2 : 8);
        simulated_blocked(sim, process, 0, wait, rank ? 6 : 0);
    }
    return analyse(test)->runs;
}

static void ranks_that_wait_by_blocking_show_their_imbalance(void **state)
{
    const struct run *run = simulate_waiting_ranks(*state, "main > sem_wait@libc.so.6");

    assert_near(run->load_balance, 0.625, 1e-6);
    assert_int_equal(run->finding_count, 1);
    assert_text_has(run->findings[0].text, "Rank 0 computes 4.0 times as long as rank 1");
}

static void a_rank_that_sleeps_waits_for_no_other(void **state)
{
    assert_near(simulate_waiting_ranks(*state, "main > nanosleep@libc.so.6")->load_balance, 1,
                1e-6);
}

static void assert_not_judged(struct analysed *test, enum unjudged reason)
{
    assert_false(analyse(test)->healthy);
    assert_false(test->job->runs[0].healthy);
    assert_int_equal(test->job->runs[0].unjudged, 1U << reason);
    assert_text_has(test->text, "Cannot tell whether it is efficient");
}

static void time_with_no_name_is_not_healthy(void **state)
{
    add_serial(*state, "main > libx.so+0x40@libx.so", 10);
    assert_not_judged(*state, UNJUDGED_UNNAMED);
    assert_text_has(((struct analysed *)*state)->text,
                    "100% of the time has no name: most is in libx.so");
}

static void time_with_no_place_is_not_healthy(void **state)
{
    add_serial(*state, "", 10);
    assert_not_judged(*state, UNJUDGED_UNPLACED);
}

static void threads_that_were_not_sampled_are_not_healthy(void **state)
{
    add_serial(*state, "main", 10)->user_us *= 2;
    assert_not_judged(*state, UNJUDGED_THREADS);
}

static void a_run_beside_an_unsampled_program_is_not_healthy(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *other;

    add_serial(test, "main", 10);
    other = simulated_process(test->nodes[0], "static");
    other->not_sampled = NOT_SAMPLED__STATIC;
    other->user_us = 5000000;
    assert_not_judged(test, UNJUDGED_PROGRAMS);
}

static void a_run_beside_a_failed_one_is_not_healthy(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *failed;

    add_serial(test, "main", 10);
    failed = add_serial(test, "main", 0.2);
    failed->program = "check";
    failed->ending = ENDING__SIGNAL;
    failed->ending_code = SIGSEGV;
    assert_false(analyse(test)->runs[0].healthy);
    assert_text_has(test->text, "Failed    run 2, check: signal SIGSEGV.");
}

static void a_run_beside_a_failed_step_is_not_healthy(void **state)
{
    struct analysed *test = *state;

    add_serial(test, "main", 10);
    analysed_node(test, 1, "n1")->upload.wait_status = 7 << 8;
    analysed_node(test, STEP_BATCH, "n1");
    assert_false(analyse(test)->runs[0].healthy);
    assert_text_has(test->text, "Failed    step 1: exit 7.");
}

static void a_run_in_a_job_that_mostly_sleeps_is_not_healthy(void **state)
{
    struct analysed *test = *state;

    add_serial(test, "main", 10);
    test->nodes[0]->upload.end_us = SIMULATED_START_US + 30000000;
    assert_not_judged(test, UNJUDGED_SCRIPT);
}

/* On a loaded node, as with pigz. */
static void a_worker_that_only_got_less_of_a_core_is_no_imbalance(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = add_serial(test, "main", 0);

    simulated_blocked(test->nodes[0], process, 0, JOIN, 20);
    for (size_t thread = 1; thread <= 2; thread++) {
        simulated_cpu(test->nodes[0], process, thread, "worker > pack", thread == 1 ? 12 : 6);
        process->threads[thread]->core_wait_us = 20000000 - process->threads[thread]->cpu_us;
        process->threads[thread]->wall_us = 20000000;
    }
    assert_int_equal(analyse(test)->runs[0].finding_count, 0);
    assert_near(test->job->runs[0].time_s, 12, 1e-4);
}

static void add_random_threads(struct simulated *sim, ProfileProcess *process, uint64_t *seed)
{
    static const char *const stacks[] = {
        "main > solve",
        "main > solve > solve",
        "main > MPI_Recv@libmpi.so.40",
        JOIN,
        "",
        "main > write@libc.so.6",
        "main > GOMP_barrier@libgomp.so.1",
        "main > app+0x40",
    };
    size_t threads = 1 + draw(seed, 3);

    for (size_t thread = 0; thread < threads; thread++) {
        simulated_cpu(sim, process, thread, stacks[draw(seed, 8)], draw(seed, 4000) / 1000.0);
        simulated_blocked(sim, process, thread, stacks[draw(seed, 8)],
                          draw(seed, 4) * draw(seed, 2000) / 1000.0);
    }
}

static void add_random_step(struct analysed *test, uint32_t step, uint64_t *seed)
{
    static const char *const programs[] = {"a", "a", "b", "bash"};
    static const char *const launches[] = {"step:0", "step:1", "step:2"};
    struct simulated *sim = analysed_node(test, step, "n1");
    uint32_t count = 1 + draw(seed, 12);

    sim->profile.job_cpus = draw(seed, 5);
    for (uint32_t i = 0; i < count; i++) {
        const char *program = programs[draw(seed, 4)];
        ProfileProcess *process =
            draw(seed, 2) ? simulated_process(sim, program)
                          : simulated_rank(sim, program, launches[step], draw(seed, 3), 3);

        process->start_us += draw(seed, 5000000);
        process->parent = draw(seed, i + 1);
        process->forked_from = draw(seed, 4) == 0 ? process->parent : 0;
        process->leader = i > 0 && draw(seed, 3) == 0;
        add_random_threads(sim, process, seed);
    }
}

/* It recurses as deep as the report nests. */
static void assert_shares_bounded(json_t *value, const char *key) // NOLINT(misc-no-recursion)
{
    const char *inner_key;
    json_t *inner;
    size_t i;

    if (json_is_number(value) && strstr(key, "_pct") && strcmp(key, "overhead_pct") != 0
        && (json_number_value(value) < 0 || json_number_value(value) > 100))
        fail_msg("%s is %g", key, json_number_value(value));
    json_array_foreach(value, i, inner)
        assert_shares_bounded(inner, key);
    json_object_foreach(value, inner_key, inner) {
        bool of_spread = json_object_get(value, "max_rank") && !strstr(inner_key, "rank");

        assert_shares_bounded(inner, of_spread ? key : inner_key);
    }
}

static void assert_adds_up(const struct job *job)
{
    double cpu_s = job->other_cpu_s;

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        double self_s = 0;
        double sampled_s = 0;

        for (size_t i = 0; i < run->function_count; i++) {
            self_s += run->functions[i].self_s.mean;
            sampled_s += run->functions[i].all_threads_cpu_s;
            assert_true(run->functions[i].total_s.mean <= run->time_s + 1e-4);
        }
        for (size_t i = 0; i < run->finding_count; i++)
            assert_false(run->findings[i].saving_s < 0 || job->healthy);
        assert_near(self_s, run->time_s, 1e-4);
        assert_near(sampled_s, run->cpu_s, 1e-3);
        cpu_s += run->cpu_s;
    }
    assert_near(cpu_s, job->cpu_s, 1e-4);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;

    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static void in_any_job_times_add_up_no_share_passes_100_and_the_text_fits(void **state)
{
    (void)state;
    for (uint64_t job = 1; job <= RANDOM_JOBS; job++) {
        uint64_t seed = job;
        void *fresh;
        struct analysed *test;

        assert_int_equal(analysed_setup(&fresh), 0);
        test = fresh;
        for (uint32_t step = 0, steps = 1 + draw(&seed, 3); step < steps; step++)
            add_random_step(test, step, &seed);
        assert_adds_up(analyse(test));
        assert_shares_bounded(test->json, "");
        assert_in_range(count_lines(test->text), 1, 60);
        analysed_teardown(&fresh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(workers_stand_in_for_the_main_threads_wait),
        ANALYSED_TEST(a_wait_that_workers_need_not_have_covered_gets_no_verdict),
        ANALYSED_TEST(ranks_that_wait_by_blocking_show_their_imbalance),
        ANALYSED_TEST(a_rank_that_sleeps_waits_for_no_other),
        ANALYSED_TEST(time_with_no_name_is_not_healthy),
        ANALYSED_TEST(time_with_no_place_is_not_healthy),
        ANALYSED_TEST(threads_that_were_not_sampled_are_not_healthy),
        ANALYSED_TEST(a_run_beside_an_unsampled_program_is_not_healthy),
        ANALYSED_TEST(a_run_beside_a_failed_one_is_not_healthy),
        ANALYSED_TEST(a_run_beside_a_failed_step_is_not_healthy),
        ANALYSED_TEST(a_run_in_a_job_that_mostly_sleeps_is_not_healthy),
        ANALYSED_TEST(a_worker_that_only_got_less_of_a_core_is_no_imbalance),
        cmocka_unit_test(in_any_job_times_add_up_no_share_passes_100_and_the_text_fits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
