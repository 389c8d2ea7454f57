/* Callers, stacks, names and advice, in simulated jobs of shapes that no test machine has. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/decode.h"
#include "analysis/report/page.h"
#include "analysis/report/reading.h"
#include "analysis/sections/callers/callers.h"
#include "analysis/sections/stacks/stacks.h"
#include "tests/support/analysed.h"

static const char *first_finding(const struct job *job)
{
    return job->runs[0].finding_count > 0 ? job->runs[0].findings[0].id : "none";
}

/* For a process that has been given one stack. */
static uint32_t only_call(const ProfileProcess *process)
{
    return process->threads[0]->call_step[0];
}

static void a_functions_callers_add_up_to_its_total_time(void **state)
{
    static const char *const names[] = {"a", "b", "c", "d", "MPI_Wait@libmpi.so"};
    struct analysed *test = *state;
    const struct run *run;
    uint64_t seed = 4;

    for (uint32_t node = 0; node < 3; node++) {
        struct simulated *sim = analysed_node(test, 0, (const char *[]){"n1", "n2", "n3"}[node]);

        for (uint32_t i = 0; i < 4; i++) {
            ProfileProcess *process = simulated_rank(sim, "app", "0", 4 * node + i, 12);

            for (int stacks = 0; stacks < 30; stacks++) {
                struct phrase stack = phrase("main");

                for (uint32_t depth = draw(&seed, 6); depth > 0; depth--)
                    phrase_add(&stack, " > %s", names[draw(&seed, 5)]);
                simulated_cpu(sim, process, 0, stack.text, 1 + draw(&seed, 100));
            }
        }
    }
    run = analyse(test)->runs;
    assert_int_equal(run->function_count, 6);
    for (size_t i = 0; i < run->function_count; i++) {
        const struct function_row *function = &run->functions[i];
        double called_s = strcmp(function->name, "main") == 0 ? function->total_s.mean : 0;

        for (size_t k = 0; k < callers_of(run)->count; k++)
            called_s += callers_of(run)->calls[k].callee == function->name
                            ? callers_of(run)->calls[k].mean_s
                            : 0;
        assert_near(called_s, function->total_s.mean, 0.001);
    }
}

static void a_timeout_shows_the_odd_ranks_first_within_the_page(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    size_t lines = 0;

    sim->upload.job_state = "TIMEOUT";
    for (uint32_t rank = 0; rank < 1000; rank++) {
        ProfileProcess *process = simulated_rank(sim, "app", "0", rank, 1000);
        struct phrase stack =
            phrase("main > step > MPI_Allreduce@libmpi.so > poll%u@libmpi.so", rank % 7);

        if (rank == 417)
            stack = phrase("main > step > dump\x1b[2J > fsync@libc.so.6");
        simulated_cpu(sim, process, 0, stack.text, 100);
        process->latest_call = only_call(process);
        process->ending = ENDING__SIGNAL;
        process->ending_code = SIGTERM;
    }
    analyse(test);
    assert_text_has(test->text, "  0-999 (1000)      main > step\n"
                                "  417                 dump?[2J > fsync\n"
                                "  0-416,4... (999)    MPI_Allreduce\n");
    assert_string_equal(stacks_of(test->job->runs)->rows[4].ranks, "0-416,418-999");
    for (const char *at = test->text; (at = strchr(at, '\n')); at++)
        lines++;
    assert_in_range(lines, 20, 60);
}

static void a_bushy_tree_of_stacks_is_cut_and_says_so(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");

    for (uint32_t rank = 0; rank < 2500; rank++) {
        ProfileProcess *process = simulated_rank(sim, "app", "0", rank, 2500);

        simulated_cpu(sim, process, 0, phrase("main > f%u", rank).text, 1);
        process->latest_call = only_call(process);
        process->ending = ENDING__RUNNING;
    }
    analyse(test);
    assert_int_equal(stacks_of(test->job->runs)->count, 2000);
    assert_true(stacks_of(test->job->runs)->cut);
}

static void python_runs_are_named_for_their_script_or_module(void **state)
{
    static const char *const cases[][2] = {
        {"python3 /home/ada/train.py --epochs 3", "train.py"},
        {"python3 -u -W ignore -X dev solve.py", "solve.py"},
        {"python3 -um pkg.tool input.py", "pkg.tool"},
        {"python3 -mpkg.other", "pkg.other"},
        {"python3 -m mpi4py -m package", "package"},
        {"python3 -c print(1)", "python3.11"},
        {"python3 - data.txt", "python3.11"},
        {"python3", "python3.11"},
    };
    const size_t count = sizeof cases / sizeof *cases;
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");

    for (size_t i = 0; i < count; i++) {
        ProfileProcess *process = simulated_process(sim, "python3.11");

        process->command = (char *)cases[i][0];
        simulated_cpu(sim, process, 0, "main", (double)(count - i));
    }
    assert_int_equal(analyse(test)->run_count, count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(test->job->runs[i].program, cases[i][1]);
}

static ProfileProcess *simulate_serial_run(struct analysed *test, uint32_t cpus)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "app", "0", 0, 1);

    simulated_cpu(sim, process, 0, "main", 100);
    sim->upload.node_cpus = cpus;
    sim->profile.threads_per_core = 2;
    return process;
}

static void a_second_hardware_thread_is_no_idle_core(void **state)
{
    simulate_serial_run(*state, 2);
    assert_string_equal(first_finding(analyse(*state)), "none");
}

static void idle_cores_outrank_a_smaller_saving(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = simulate_serial_run(test, 128);

    simulated_cpu(test->nodes[0], process, 0, "main > malloc@libc.so.6", 100);
    assert_string_equal(first_finding(analyse(test)), "idle-cores");
    assert_near(test->job->runs->findings[0].saving_core_s, 63 * 200, 0.1);
    assert_string_equal(test->job->runs->findings[1].id, "allocator-bound");
}

static void cores_beside_a_gpu_are_not_called_idle(void **state)
{
    simulate_serial_run(*state, 128)->gpu_library = "/usr/lib/libcuda.so.1";
    assert_string_equal(first_finding(analyse(*state)), "none");
}

static void a_kill_for_memory_comes_first_and_energy_is_told(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = simulate_serial_run(test, 2);

    process->ending = ENDING__OUT_OF_MEMORY;
    process->memory_limit_kib = 4000 * KIB;
    process->limited_peak_kib = process->node_peak_kib = 3000 * KIB;
    process->node_power_mw = 360000;
    assert_string_equal(first_finding(analyse(test)), "memory-near-limit");
    assert_text_has(test->text, "killed for lack of memory. Ask for --mem=5000M");
    assert_text_has(test->text, "Energy    10.0 Wh (360 W)");
}

static void a_job_past_its_memory_limit_is_told_to_ask_for_more_than_it_used(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = simulate_serial_run(test, 2);

    process->memory_limit_kib = 100 * KIB;
    process->limited_peak_kib = process->node_peak_kib = 400 * KIB;
    assert_string_equal(first_finding(analyse(test)), "memory-near-limit");
    assert_text_has(test->text, "--mem=500M");
}

static void assert_refused(struct simulated *sim, const char *cause)
{
    const Upload *upload = simulated_upload(sim);
    struct error err;

    assert_null(profile_decode(upload->profile.data, upload->profile.len, &err));
    assert_text_has(err.text, cause);
}

static void details_that_refer_to_nothing_are_refused(void **state)
{
    struct analysed *test = *state;
    ProfileProcess *process = simulate_serial_run(test, 2);
    const ProfileProcess sound = *process;
    ProfileTimeline timeline = PROFILE_TIMELINE__INIT;
    ProfileLine line = PROFILE_LINE__INIT;

    process->latest_call = 2;
    assert_refused(test->nodes[0], "section 'stacks'");
    *process = sound;
    process->leader = 1;
    assert_refused(test->nodes[0], "an impossible leader");
    *process = sound;
    line.function = 1;
    process->crash_line = &line;
    assert_refused(test->nodes[0], "section 'stacks'");
    *process = sound;
    timeline.tick_us = timeline.n_ticks = 1;
    timeline.ticks = (uint32_t[]){2};
    process->timeline = &timeline;
    assert_refused(test->nodes[0], "section 'timeline'");
    *process = sound;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(a_functions_callers_add_up_to_its_total_time),
        ANALYSED_TEST(a_timeout_shows_the_odd_ranks_first_within_the_page),
        ANALYSED_TEST(a_bushy_tree_of_stacks_is_cut_and_says_so),
        ANALYSED_TEST(python_runs_are_named_for_their_script_or_module),
        ANALYSED_TEST(a_second_hardware_thread_is_no_idle_core),
        ANALYSED_TEST(idle_cores_outrank_a_smaller_saving),
        ANALYSED_TEST(cores_beside_a_gpu_are_not_called_idle),
        ANALYSED_TEST(a_kill_for_memory_comes_first_and_energy_is_told),
        ANALYSED_TEST(a_job_past_its_memory_limit_is_told_to_ask_for_more_than_it_used),
        ANALYSED_TEST(details_that_refer_to_nothing_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
