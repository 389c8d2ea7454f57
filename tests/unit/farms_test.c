/* Runs that are not one launch: farms, loops and pools; and the passes of ranks. All are simulated.
 */
#include <signal.h>
#include <stdio.h>

#include "analysis/sections/lines/lines.h"
#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/tasks/tasks.h"
#include "tests/support/analysed.h"

#define US(seconds) ((uint64_t)((seconds)*1e6))
#define SPAWNED "python3 -c from multiprocessing.spawn import spawn_main; spawn_main(pipe_handle=7)"

static ProfileProcess *start(struct simulated *sim, ProfileProcess *process, const char *command,
                             double start_s, double cpu_s)
{
    process->task = false;
    process->command = (char *)command;
    process->start_us += US(start_s);
    simulated_cpu(sim, process, 0, "main > work", cpu_s);
    return process;
}

static ProfileProcess *add_task(struct simulated *sim, const char *command, double start_s,
                                double cpu_s)
{
    return start(sim, simulated_process(sim, "dock"), command, start_s, cpu_s);
}

static ProfileProcess *add_pass(struct simulated *sim, uint32_t rank, const char *command,
                                double start_s, double cpu_s)
{
    ProfileProcess *process = simulated_rank(sim, "model", "launch", rank, 2);

    process->leader = 0;
    process->mpi_library = "libmpi.so.40";
    return start(sim, process, command, start_s, cpu_s);
}

/* Two at a time: eight tasks of 1 s, and then one of 6 s beside one of 1 s. */
static void a_farm_is_one_run_with_its_straggler_and_its_tail(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, STEP_BATCH, "n1");
    ProfileProcess *dispatcher = simulated_process(sim, "perl");
    const struct tasks *tasks;
    const struct run *farm;

    sim->upload.node_cpus = 2;
    simulated_cpu(sim, dispatcher, 0, "main", 0.2);
    simulated_blocked(sim, dispatcher, 0, "main > select@libc.so.6", 9.8);
    for (int i = 0; i < 9; i++)
        add_task(sim, "dock 17.pdb", i >> 1, 1)->parent = 1;
    add_task(sim, "dock 18.pdb", 4, 6)->parent = 1;
    assert_int_equal(analyse(test)->run_count, 2);
    farm = &test->job->runs[0];
    tasks = tasks_of(farm);
    assert_near(tasks->count, 10, 0);
    assert_int_equal(tasks->at_once, 2);
    assert_near(tasks->median_s, 1, 1e-6);
    assert_int_equal(tasks->straggler_count, 1);
    assert_near(tasks->tail_idle_core_s, 5, 1e-6);
    assert_near(find_function(farm, "work")->all_threads_cpu_s, 15, 1e-5);
    assert_int_equal(farm->finding_count, 1);
    assert_text_has(farm->findings[0].text, "`dock 18.pdb` takes 6.0 s");
    assert_near(farm->findings[0].saving_s, 2.5, 1e-6);
    assert_true(test->job->runs[1].dispatcher);
    assert_int_equal(test->job->runs[1].finding_count, 0);
    assert_text_has(test->text, "10 tasks x 1 thread, 2 at a time");
}

static void an_even_farm_has_no_finding(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");

    sim->upload.node_cpus = 2;
    for (int i = 0; i < 10; i++)
        add_task(sim, "dock 17.pdb", i >> 1, 1);
    assert_true(analyse(*state)->healthy);
}

static void brief_tasks_count_one_by_one(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");
    ProfileBriefTasks brief = PROFILE_BRIEF_TASKS__INIT;
    ProfileProcess *process = add_task(sim, "dock 1", 0, 6);
    const struct run *run;

    brief.count = 500;
    brief.total_us = US(6);
    brief.shortest_us = US(0.011);
    brief.longest_us = US(0.013);
    process->brief_tasks = &brief;
    process->end_us = process->start_us + US(3.1);
    run = analyse(*state)->runs;
    assert_near(tasks_of(run)->count, 500, 0);
    assert_near(tasks_of(run)->median_s, 0.012, 1e-9);
    assert_int_equal(run->working_threads, 2);
    assert_text_has(((struct analysed *)*state)->text, "12 ms each (median), from 11 ms to 13 ms");
}

static void one_tool_used_for_different_ends_is_no_farm(void **state)
{
    static const char *const commands[] = {"gmx grompp -f a.mdp", "gmx mdrun", "gmx energy",
                                           "gmx rms", "gmx trjconv"};
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");

    for (int i = 0; i < 5; i++)
        add_task(sim, commands[i], 2 * i, 2);
    assert_int_equal(analyse(*state)->run_count, 5);
}

static void a_few_launches_in_turn_stay_runs_of_their_own(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");

    for (int i = 0; i < 6; i++)
        add_task(sim, "dock 1.pdb", 2 * i, 2);
    assert_int_equal(analyse(*state)->run_count, 6);
}

static void an_older_profile_keeps_the_runs_that_its_stored_report_has(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");

    sim->profile.tells_kin = false;
    for (int i = 0; i < 12; i++)
        add_task(sim, "dock 1.pdb", i >> 1, 1);
    assert_int_equal(analyse(*state)->run_count, 12);
}

static void a_loop_of_launches_is_judged_launch_by_launch(void **state)
{
    static char launches[12][16];
    const struct run *run;

    for (uint32_t i = 0; i < 12; i++) {
        struct simulated *sim = analysed_node(*state, i, "n1");

        snprintf(launches[i], sizeof launches[i], "step:%u", i);
        for (uint32_t rank = 0; rank < 2; rank++) {
            ProfileProcess *process = simulated_rank(sim, "solver", launches[i], rank, 2);
            bool is_slow = rank == i % 2;

            start(sim, process, "solver", 3 * i, is_slow ? 3 : 1);
            simulated_cpu(sim, process, 0, "main > MPI_Barrier@libmpi.so.40", is_slow ? 0 : 2);
        }
    }
    assert_int_equal(analyse(*state)->run_count, 1);
    run = ((struct analysed *)*state)->job->runs;
    assert_near(run->load_balance, 2.0 / 3, 1e-6);
    assert_string_equal(run->findings[0].id, "rank-imbalance");
    assert_near(run->findings[0].saving_s, 12, 1e-6);
}

static void spawned_workers_belong_to_their_script_and_its_end_of_them_is_no_failure(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");
    ProfileProcess *script =
        start(sim, simulated_process(sim, "python3"), "python3 fit.py", 0, 0.2);
    const struct job *job;

    simulated_blocked(sim, script, 0, "main > sem_wait@libc.so.6", 5);
    for (int i = 0; i < 2; i++) {
        ProfileProcess *worker = start(sim, simulated_process(sim, "python3"), SPAWNED, 0.2, 5);

        worker->parent = 1;
        worker->ending = ENDING__SIGNAL;
        worker->ending_code = SIGTERM;
    }
    job = analyse(*state);
    assert_int_equal(job->run_count, 2);
    assert_string_equal(job->runs[0].program, "fit.py");
    assert_int_equal(job->runs[0].kind, RUN_SPAWNED);
    assert_int_equal(job->runs[0].ranks, 2);
    assert_true(job->runs[1].dispatcher);
    assert_null(job->worst);
}

static void a_broken_pool_ends_as_the_worker_that_was_killed(void **state)
{
    struct simulated *sim = analysed_node(*state, STEP_BATCH, "n1");

    start(sim, simulated_process(sim, "python3"), "python3 fit.py", 0, 0.2);
    for (int i = 0; i < 3; i++) {
        ProfileProcess *worker = start(sim, simulated_process(sim, "python3"), SPAWNED, 0.2, 5);

        worker->parent = 1;
        worker->ending = ENDING__SIGNAL;
        worker->ending_code = i == 1 ? SIGKILL : SIGTERM;
    }
    assert_int_equal(analyse(*state)->runs[0].ending.code, SIGKILL);
}

/* The pass is the longest process, and has the same command as the solve. */
static void a_check_pass_on_one_rank_is_a_run_of_its_own(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;

    add_pass(sim, 0, "model", 0, 2);
    add_pass(sim, 1, "model", 0, 2);
    add_pass(sim, 0, "model", 2, 3);
    job = analyse(*state);
    assert_int_equal(job->run_count, 2);
    assert_int_equal(job->runs[0].ranks, 2);
    assert_near(job->runs[0].load_balance, 1, 1e-6);
    assert_near(job->runs[1].cpu_s, 3, 1e-6);
}

/* The collector has summed rank 1 with the setup pass. */
static void sums_that_span_two_runs_are_shown_in_neither(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *setup = add_pass(sim, 0, "model --setup", 0, 0.5);
    ProfileLine line = PROFILE_LINE__INIT;
    ProfileLine *lines[] = {&line};
    const struct job *job;

    line.cpu_us = US(2);
    setup->lines = lines;
    setup->n_lines = 1;
    add_pass(sim, 1, "model --solve", 0, 2.5)->leader = 1;
    add_pass(sim, 0, "model --solve", 0.5, 2);
    job = analyse(*state);
    assert_string_equal(job->runs[0].command, "model --solve");
    assert_int_equal(job->runs[0].ranks, 2);
    assert_int_equal(lines_of(&job->runs[0])->count + lines_of(&job->runs[1])->count, 0);
}

static void coupled_programs_share_their_cores_and_are_told_how_many_ranks_to_move(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    const struct job *job;
    const struct run *ocean;

    for (uint32_t rank = 0; rank < 8; rank++) {
        ProfileProcess *process =
            simulated_rank(sim, rank < 4 ? "air" : "ocean", "launch", rank, 8);

        simulated_cpu(sim, process, 0, "main > step", rank < 4 ? 30 : 10);
        simulated_cpu(sim, process, 0, "main > MPI_Recv@libmpi.so.40", rank < 4 ? 0.01 : 20);
    }
    job = analyse(*state);
    ocean = &job->runs[1];
    assert_int_equal(ocean->finding_count, 1);
    assert_text_has(ocean->findings[0].text, "ocean waits for air");
    assert_text_has(ocean->findings[0].text, "Move 2 ranks from ocean to air (2 and 6)");
    assert_near(ocean->findings[0].saving_s, 10, 1e-5);
    assert_near(nodes_of(ocean)->allocated_core_s, 4 * 30, 1e-5);
    assert_false(job->runs[0].healthy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(a_farm_is_one_run_with_its_straggler_and_its_tail),
        ANALYSED_TEST(an_even_farm_has_no_finding),
        ANALYSED_TEST(brief_tasks_count_one_by_one),
        ANALYSED_TEST(one_tool_used_for_different_ends_is_no_farm),
        ANALYSED_TEST(a_few_launches_in_turn_stay_runs_of_their_own),
        ANALYSED_TEST(an_older_profile_keeps_the_runs_that_its_stored_report_has),
        ANALYSED_TEST(a_loop_of_launches_is_judged_launch_by_launch),
        ANALYSED_TEST(spawned_workers_belong_to_their_script_and_its_end_of_them_is_no_failure),
        ANALYSED_TEST(a_broken_pool_ends_as_the_worker_that_was_killed),
        ANALYSED_TEST(a_check_pass_on_one_rank_is_a_run_of_its_own),
        ANALYSED_TEST(sums_that_span_two_runs_are_shown_in_neither),
        ANALYSED_TEST(coupled_programs_share_their_cores_and_are_told_how_many_ranks_to_move),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
