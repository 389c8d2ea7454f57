/* Simulated jobs that are close to deserving some advice, and must get other advice or none. */
#include "analysis/sections/lines/lines.h"
#include "common/format/upload.h"
#include "tests/support/analysed.h"

static void wait_for_core(ProfileProcess *process, uint64_t us)
{
    process->threads[0]->core_wait_us += us;
    process->threads[0]->wall_us += us;
    process->end_us += us;
}

static void waiting_for_a_core_does_not_make_a_run_long_enough(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "app", "0", 0, 1);

    simulated_cpu(sim, process, 0, "main", 0.4);
    wait_for_core(process, 2000000);
    assert_int_equal(analyse(*state)->runs->verdict, VERDICT_TOO_SHORT);
}

static void a_sleeper_on_a_busy_node_is_still_mostly_waiting(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "app", "0", 0, 1);

    simulated_cpu(sim, process, 0, "main", 2);
    simulated_blocked(sim, process, 0, "main > usleep@libc.so.6", 15);
    wait_for_core(process, 9000000);
    analyse(test);
    assert_text_has(test->text, "blocked for 88%");
}

/* A batch script on the first of two nodes, and `steps` steps of 0.04 s on the second. */
static uint32_t nodes_used_by_steps(struct analysed *test, uint32_t steps)
{
    struct simulated *sim = analysed_node(test, STEP_BATCH, "n1");

    simulated_cpu(sim, simulated_process(sim, "app"), 0, "main", 2);
    for (uint32_t step = 0; step < steps; step++) {
        sim = analysed_node(test, step, "n2");
        simulated_cpu(sim, simulated_process(sim, "app"), 0, "main", 0.04);
    }
    assert_int_equal(analyse(test)->nodes, 2);
    return test->job->nodes_used;
}

static void one_trivial_step_leaves_a_node_idle(void **state)
{
    assert_int_equal(nodes_used_by_steps(*state, 1), 1);
}

static void short_steps_add_up_to_a_used_node(void **state)
{
    assert_int_equal(nodes_used_by_steps(*state, 5), 2);
}

static void a_deadlock_is_not_called_uneven_work(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *sleeper = simulated_rank(sim, "app", "0", 0, 2);
    ProfileProcess *receiver = simulated_rank(sim, "app", "0", 1, 2);
    const struct run *run;

    simulated_cpu(sim, sleeper, 0, "main", 10);
    simulated_blocked(sim, sleeper, 0, "main > usleep@libc.so.6", 90);
    simulated_cpu(sim, receiver, 0, "main", 10);
    simulated_cpu(sim, receiver, 0, "main > MPI_Recv@libmpi.so", 90);
    run = analyse(test)->runs;
    assert_int_equal(run->finding_count, 1);
    assert_text_has(run->findings->text, "blocked, not working");
}

/* Twelve ranks, of which those in the mask `slow` take `factor` times as long. */
static const char *finding_for_slow_ranks(struct analysed *test, uint32_t ranks_a_node,
                                          unsigned slow, double factor)
{
    static const char *const names[] = {"n1", "n2", "n3", "n4",  "n5",  "n6",
                                        "n7", "n8", "n9", "n10", "n11", "n12"};
    struct simulated *sim = NULL;

    for (uint32_t rank = 0; rank < 12; rank++) {
        double seconds = slow & 1U << rank ? 100 * factor : 100;
        ProfileProcess *process;

        if (rank % ranks_a_node == 0)
            sim = analysed_node(test, 0, names[rank / ranks_a_node]);
        sim->upload.step_nodes = (12 + ranks_a_node - 1) / ranks_a_node;
        process = simulated_rank(sim, "app", "0", rank, 12);
        simulated_cpu(sim, process, 0, "main", seconds);
        simulated_cpu(sim, process, 0, "main > MPI_Barrier@libmpi.so", 100 * factor - seconds + 1);
    }
    assert_int_equal(analyse(test)->runs->finding_count, 1);
    return test->job->runs->findings->id;
}

static void a_slow_node_is_not_called_uneven_work(void **state)
{
    struct analysed *test = *state;

    assert_string_equal(finding_for_slow_ranks(test, 4, 0x0f0, 1.25), "slow-node");
    assert_text_has(test->job->runs->findings->text, "--exclude=n2");
}

static void slow_ranks_across_nodes_have_uneven_work(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 4, 0x03c, 1.25), "rank-imbalance");
}

static void so_do_ranks_that_take_several_times_as_long(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 4, 0x0f0, 3), "rank-imbalance");
}

static void a_throttled_node_among_even_ones_is_named(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 3, 0x038, 3), "slow-node");
}

static void so_is_the_node_of_a_lone_slow_rank(void **state)
{
    struct analysed *test = *state;

    assert_string_equal(finding_for_slow_ranks(test, 1, 0x004, 1.25), "slow-node");
    assert_text_has(test->job->runs->findings->text, "Rank 2, alone on n3, computes 1.25 times");
}

static void but_not_that_of_rank_0(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 1, 0x001, 1.25), "rank-imbalance");
}

static void nor_one_with_a_single_peer(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 11, 0x800, 1.25), "rank-imbalance");
}

static void nor_one_of_two_slow_nodes(void **state)
{
    assert_string_equal(finding_for_slow_ranks(*state, 1, 0x024, 1.25), "rank-imbalance");
}

static void time_in_barriers_is_not_blamed_on_messages(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");

    for (uint32_t rank = 0; rank < 2; rank++) {
        ProfileProcess *process = simulated_rank(sim, "app", "0", rank, 2);

        simulated_cpu(sim, process, 0, "main", 50);
        simulated_cpu(sim, process, 0, "main > MPI_Barrier@libmpi.so", 50);
    }
    assert_text_has(analyse(*state)->runs->findings->text, "between barriers");
}

static void the_samplers_own_lines_are_left_out(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "app", "0", 0, 1);
    ProfileLine lines[2] = {PROFILE_LINE__INIT, PROFILE_LINE__INIT};
    const struct run *run;

    simulated_cpu(sim, process, 0, "main > thread_note_exit@libsiteprof.so", 2);
    for (uint32_t i = 0; i < 2; i++) {
        lines[i].function = i;
        lines[i].file = "source.c";
        lines[i].line = 10 + i;
        lines[i].cpu_us = 1000000;
    }
    process->lines = (ProfileLine *[]){&lines[0], &lines[1]};
    process->n_lines = 2;
    run = analyse(*state)->runs;
    process->lines = NULL;
    process->n_lines = 0;
    assert_int_equal(lines_of(run)->count, 1);
    assert_string_equal(lines_of(run)->rows->function, "main");
}

static void our_own_helpers_are_not_listed_as_skipped(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;

    simulated_process(sim, "siteprof-collector")->not_sampled = NOT_SAMPLED__HIDDEN;
    simulated_process(sim, "siteprof-node")->not_sampled = NOT_SAMPLED__HIDDEN;
    simulated_process(sim, "app")->not_sampled = NOT_SAMPLED__HIDDEN;
    job = analyse(*state);
    assert_int_equal(job->unsampled_count, 1);
    assert_string_equal(job->unsampled->program, "app");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(waiting_for_a_core_does_not_make_a_run_long_enough),
        ANALYSED_TEST(a_sleeper_on_a_busy_node_is_still_mostly_waiting),
        ANALYSED_TEST(one_trivial_step_leaves_a_node_idle),
        ANALYSED_TEST(short_steps_add_up_to_a_used_node),
        ANALYSED_TEST(a_deadlock_is_not_called_uneven_work),
        ANALYSED_TEST(a_slow_node_is_not_called_uneven_work),
        ANALYSED_TEST(slow_ranks_across_nodes_have_uneven_work),
        ANALYSED_TEST(so_do_ranks_that_take_several_times_as_long),
        ANALYSED_TEST(a_throttled_node_among_even_ones_is_named),
        ANALYSED_TEST(so_is_the_node_of_a_lone_slow_rank),
        ANALYSED_TEST(but_not_that_of_rank_0),
        ANALYSED_TEST(nor_one_with_a_single_peer),
        ANALYSED_TEST(nor_one_of_two_slow_nodes),
        ANALYSED_TEST(time_in_barriers_is_not_blamed_on_messages),
        ANALYSED_TEST(the_samplers_own_lines_are_left_out),
        ANALYSED_TEST(our_own_helpers_are_not_listed_as_skipped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
