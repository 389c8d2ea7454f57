/* How processes become runs, and what the job as a whole is said to be. */
#include <math.h>
#include <signal.h>
#include <string.h>

#include "analysis/sections/nodes/nodes.h"
#include "tests/support/analysed.h"

#define SECOND_US 1000000ULL

/* A process that a rank's script started, `start_s` into the step. */
static ProfileProcess *add_child(struct simulated *sim, const char *program, uint32_t rank,
                                 uint64_t start_s, double cpu_s)
{
    ProfileProcess *process = simulated_rank(sim, program, "launch", rank, 2);

    process->task = false;
    process->start_us += start_s * SECOND_US;
    simulated_cpu(sim, process, 0, "main", cpu_s);
    return process;
}

static void one_launch_across_two_steps_is_one_run(void **state)
{
    struct simulated *batch = analysed_node(*state, STEP_BATCH, "n1");
    struct simulated *remote = analysed_node(*state, 0, "n2");
    const struct job *job;

    batch->upload.step_nodes = 2;
    simulated_cpu(batch, simulated_process(batch, "bash"), 0, "main", 0.25);
    simulated_cpu(batch, simulated_process(batch, "orterun"), 0, "main", 0.5);
    simulated_cpu(remote, simulated_process(remote, "orted"), 0, "main", 0.25);
    add_child(batch, "lmp", 0, 0, 3);
    add_child(remote, "lmp", 1, 0, 1);
    job = analyse(*state);
    assert_int_equal(job->run_count, 1);
    assert_int_equal(job->runs[0].ranks, 2);
    assert_int_equal(nodes_of(&job->runs[0])->count, 2);
    assert_string_equal(job->runs[0].rank_rows[1].node, "n2");
    assert_near(job->other_cpu_s, 1, 1e-6);
    assert_near(job->cpu_s, 5, 1e-6);
    assert_true(job->complete);
}

static void each_time_that_the_ranks_run_a_program_is_a_run(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;

    for (uint32_t rank = 0; rank < 2; rank++) {
        add_child(sim, "app", rank, 10, 2);
        add_child(sim, "hostname", rank, 5, 0.06);
        add_child(sim, "app", rank, 1, 1);
        simulated_blocked(sim, add_child(sim, "sleep", rank, 6, 0), 0, "main", 1);
    }
    add_child(sim, "app", 0, 0, 0.01)->ending = ENDING__EXEC;
    job = analyse(*state);
    assert_int_equal(job->run_count, 2);
    assert_near(job->runs[0].useful_s.min, 2, 1e-6);
    assert_near(job->runs[1].useful_s.max, 1, 1e-6);
    assert_int_equal(job->runs[1].ranks, 2);
    assert_int_equal(job->other_processes, 5);
}

static void a_brief_program_is_a_run_if_it_is_a_task_or_used_mpi(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");

    add_child(sim, "hello", 0, 0, 0.01)->mpi_library = "/lib/libmpi.so.40";
    add_child(sim, "hostname", 1, 0, 0.01)->task = true;
    add_child(sim, "date", 1, 0, 0.01);
    assert_int_equal(analyse(*state)->run_count, 2);
}

static void an_idle_program_is_a_run_only_for_want_of_another(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, STEP_BATCH, "n1");
    ProfileProcess *sleeper;

    simulated_cpu(sim, simulated_process(sim, "bash"), 0, "main", 2);
    assert_int_equal(analyse(test)->run_count, 0);
    assert_text_has(test->text, "There is no profile to show");
    assert_text_has(test->text, "2.0 core-seconds in 1 other process");

    sleeper = simulated_process(sim, "sleep");
    sleeper->task = false;
    simulated_blocked(sim, sleeper, 0, "main", 0.5);
    assert_int_equal(analyse(test)->run_count, 1);
    assert_text_has(test->text, "Verdict   Too short to judge");
}

static void only_a_rank_that_nobody_saw_is_missing(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    const struct job *job;

    sim->upload.step_nodes = 2;
    simulated_cpu(sim, simulated_rank(sim, "ocean", "0", 0, 5), 0, "main", 4);
    simulated_cpu(sim, simulated_rank(sim, "ocean", "0", 1, 5), 0, "main", 2);
    simulated_cpu(sim, simulated_rank(sim, "ice", "0", 2, 5), 0, "main", 1);
    simulated_rank(sim, "coupler", "0", 3, 5)->not_sampled = NOT_SAMPLED__STATIC;
    job = analyse(test);
    assert_false(job->complete);
    assert_int_equal(job->ranks_missing, 1);
    assert_int_equal(job->runs[0].ranks, 3);
    assert_int_equal(job->runs[0].ranks_reported, 2);
    assert_near(job->runs[0].functions[0].self_s.mean, 3, 1e-6);
    assert_text_has(test->text, "partial. Step 0 has reported from 1 of 2 nodes.");
    assert_text_has(test->text, "coupler was not sampled: statically linked");
}

static void processes_that_were_not_sampled_are_listed_by_program(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;

    for (int i = 0; i < 3; i++) {
        ProfileProcess *process = simulated_process(sim, i == 1 ? "su" : "solver");

        process->not_sampled = i == 1 ? NOT_SAMPLED__SETUID : NOT_SAMPLED__STATIC;
        process->cpu_known = i != 1;
        process->user_us = 2 * SECOND_US;
    }
    job = analyse(*state);
    assert_int_equal(job->run_count, 0);
    assert_int_equal(job->unsampled_count, 2);
    assert_int_equal(job->unsampled[0].processes, 2);
    assert_near(job->unsampled[0].cpu_s, 4, 1e-6);
    assert_true(isnan(job->unsampled[1].cpu_s));
}

static void forked_workers_are_a_run_of_their_own_without_advice(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;

    simulated_blocked(sim, simulated_process(sim, "python3"), 0, "main", 9);
    for (uint32_t i = 0; i < 3; i++) {
        ProfileProcess *worker = simulated_process(sim, "python3");

        worker->task = false;
        worker->forked_from = i + 1;
        simulated_cpu(sim, worker, 0, "main", 1 + 4 * i);
    }
    job = analyse(*state);
    assert_int_equal(job->run_count, 2);
    assert_true(job->runs[0].kind == RUN_FORKED && job->runs[1].kind == RUN_RANKS);
    assert_int_equal(job->runs[0].ranks, 3);
    assert_int_equal(job->runs[0].useful_s.max_rank, 2);
    assert_int_equal(job->runs[0].finding_count, 0);
}

static void only_the_latest_snapshot_of_the_latest_restart_counts(void **state)
{
    static const uint32_t restarts_and_sequences[][2] = {{1, 1}, {1, 3}, {0, 9}, {1, 2}, {1, 3}};
    const struct job *job;

    for (size_t i = 0; i < 5; i++) {
        struct simulated *sim = analysed_node(*state, 0, "n1");

        sim->upload.restart_count = restarts_and_sequences[i][0];
        sim->upload.sequence = restarts_and_sequences[i][1];
        simulated_cpu(sim, simulated_process(sim, "app"), 0, "main", restarts_and_sequences[i][1]);
    }
    job = analyse(*state);
    assert_int_equal(job->run_count, 1);
    assert_near(job->cpu_s, 3, 1e-6);
}

static void one_step_can_be_analysed_alone(void **state)
{
    struct analysed *test = *state;

    analysed_begin(test);
    analysis_restrict_to_step(test->analysis, 1);
    for (uint32_t step = 0; step < 3; step++) {
        struct simulated *sim = analysed_node(test, step, "n1");

        simulated_cpu(sim, simulated_process(sim, "app"), 0, "main", 1 + step);
        assert_int_equal(analysis_add(test->analysis, &sim->upload, &sim->profile, NULL), 0);
    }
    assert_near(analysed_finish(test)->cpu_s, 2, 1e-6);
    assert_text_has(test->text, " siteprof: job 12345, step 1 ");
}

static void a_damaged_profile_is_counted_and_mentioned(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");

    simulated_upload(sim);
    sim->upload.profile.len--;
    analysed_begin(test);
    assert_int_equal(analysis_add_upload(test->analysis, &sim->upload, NULL), 0);
    assert_int_equal(analysed_finish(test)->profiles_unreadable, 1);
    assert_text_has(test->text, "1 node profile could not be read.");
}

static void the_header_tells_how_the_run_and_the_job_ended(void **state)
{
    static const struct {
        Ending ending;
        uint32_t code;
        uint32_t wait_status;
        const char *job_state;
        const char *text;
    } endings[] = {
        {ENDING__EXIT, 3, 3 << 8, "", "FAILED, exit 3 (rank 1)\n"},
        {ENDING__SIGNAL, SIGSEGV, SIGSEGV, "", "FAILED, signal SIGSEGV (rank 1)\n"},
        {ENDING__SIGNAL, SIGTERM, SIGTERM, "TIMEOUT", "TIMEOUT, signal SIGTERM (rank 0)\n"},
        {ENDING__OUT_OF_MEMORY, 0, 253, "", "OUT_OF_MEMORY, out of memory (rank 1)\n"},
        {ENDING__OUT_OF_MEMORY, 0, SIGKILL, "", "OUT_OF_MEMORY, signal SIGKILL\n"},
        {ENDING__EXIT, 3, 0, "", "COMPLETED, exit 0\nProgram"},
    };
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *bystander = add_child(sim, "app", 0, 0, 1);
    ProfileProcess *culprit = add_child(sim, "app", 1, 0, 1);

    bystander->ending = ENDING__SIGNAL;
    bystander->ending_code = SIGTERM;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        culprit->ending = endings[i].ending;
        culprit->ending_code = endings[i].code;
        sim->upload.wait_status = endings[i].wait_status;
        sim->upload.job_state = (char *)endings[i].job_state;
        analyse(test);
        assert_text_has(test->text, endings[i].text);
    }
}

static void snapshots_of_different_moments_are_no_imbalance(void **state)
{
    struct analysed *test = *state;

    for (uint32_t rank = 0; rank < 2; rank++) {
        struct simulated *sim = analysed_node(test, 0, rank ? "n2" : "n1");

        sim->upload.final = false;
        add_child(sim, "app", rank, 0, rank ? 100 : 300)->ending = ENDING__RUNNING;
    }
    assert_int_equal(analyse(test)->runs[0].finding_count, 0);
    assert_false(test->job->complete);
    assert_string_equal(test->job->state, "RUNNING");
    assert_text_has(test->text, "still running\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(one_launch_across_two_steps_is_one_run),
        ANALYSED_TEST(each_time_that_the_ranks_run_a_program_is_a_run),
        ANALYSED_TEST(a_brief_program_is_a_run_if_it_is_a_task_or_used_mpi),
        ANALYSED_TEST(an_idle_program_is_a_run_only_for_want_of_another),
        ANALYSED_TEST(only_a_rank_that_nobody_saw_is_missing),
        ANALYSED_TEST(processes_that_were_not_sampled_are_listed_by_program),
        ANALYSED_TEST(forked_workers_are_a_run_of_their_own_without_advice),
        ANALYSED_TEST(only_the_latest_snapshot_of_the_latest_restart_counts),
        ANALYSED_TEST(one_step_can_be_analysed_alone),
        ANALYSED_TEST(a_damaged_profile_is_counted_and_mentioned),
        ANALYSED_TEST(the_header_tells_how_the_run_and_the_job_ended),
        ANALYSED_TEST(snapshots_of_different_moments_are_no_imbalance),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
