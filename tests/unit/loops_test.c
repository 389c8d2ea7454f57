/* The merging of loops, and the findings about them with their near twins. */
#include <string.h>

#include "analysis/core/decode.h"
#include "analysis/report/reading.h"
#include "analysis/sections/loops/loops.h"
#include "tests/support/analysed.h"
#include "tests/support/simulated_loops.h"

#define SCALAR PROFILE_LOOPS__WORK__FLOAT_SCALAR
#define SSE PROFILE_LOOPS__WORK__FLOAT_128
#define AVX PROFILE_LOOPS__WORK__FLOAT_256

/* A serial run of 100 s. What is not named is as in the case that raises the finding. */
struct example {
    const char *finding; /* the only one, or NULL */
    const char *advice;
    const char *library;
    const char *compiler;
    double loop_s;
    double blocked_s;
    uint64_t core_wait_s;
    ProfileLoops__Work work;
    InstructionSet cpu;
    bool unoptimized;
    bool only_sse;
    bool installed;
    bool no_arrays;
};

static const struct example examples[] = {
    {"unoptimized", "such as sweep in solver", .work = SCALAR, .unoptimized = true},
    {.work = SCALAR, .unoptimized = true, .installed = true},
    {.work = SCALAR, .unoptimized = true, .loop_s = 24},

    {"built-for-older-cpu", "sweep (solver.c:12), on a CPU with AVX2", .work = SSE,
     .only_sse = true},
    {.work = SSE}, /* its file picks kernels at run time */
    {.work = SSE, .only_sse = true, .cpu = INSTRUCTION_SET__AVX},
    {.work = SSE, .only_sse = true, .installed = true},
    {.work = SSE, .only_sse = true, .library = "main > sweep@libfftw3.so.3"},
    {.work = AVX, .cpu = INSTRUCTION_SET__AVX512},

    {"scalar-loop", "with -O3", .work = SCALAR, .compiler = "GNU C17 12.2.0 -g -O2"},
    {"scalar-loop", "why", .work = SCALAR, .compiler = "GNU C17 12.2.0 -g -O3"},
    {"scalar-loop", "why", .work = SCALAR, .only_sse = true},
    {"scalar-loop", "why", .work = SCALAR, .core_wait_s = 1000},
    {.work = SCALAR, .no_arrays = true},
    {.work = SCALAR, .installed = true},
    {.work = SCALAR, .loop_s = 24},
    {.work = PROFILE_LOOPS__WORK__PLAIN},
    {"mostly-waiting", "", .work = SCALAR, .blocked_s = 1000},
};

static const struct run *analyse_example(struct analysed *test, const struct example *example)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "solver");
    struct simulated_loop loop;

    sim->upload.node_cpus = 1;
    sim->profile.instruction_set = example->cpu ?: INSTRUCTION_SET__AVX2;
    simulated_cpu(sim, process, 0, example->library ?: "main > sweep", 100);
    if (example->blocked_s > 0)
        simulated_blocked(sim, process, 0, "main > sleep@libc.so.6", example->blocked_s);
    process->threads[0]->core_wait_us = example->core_wait_s * 1000000;
    process->threads[0]->wall_us += process->threads[0]->core_wait_us;
    process->end_us += process->threads[0]->core_wait_us;
    simulated_loop_init(&loop, sim, "sweep", example->work,
                        example->loop_s > 0 ? example->loop_s : 80);
    loop.code.compiler = (char *)(example->compiler ?: "");
    loop.code.unoptimized = example->unoptimized;
    loop.code.only_sse = example->only_sse;
    loop.code.users_own = !example->installed;
    loop.inner.on_arrays = !example->no_arrays;
    simulated_loop_add(&loop, sim, process);
    return analyse(test)->runs;
}

static void each_finding_is_raised_and_its_near_twins_are_not(void **unused)
{
    (void)unused;
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        const struct run *run;
        void *test;

        analysed_setup(&test);
        run = analyse_example(test, &examples[i]);
        assert_string_equal(run->finding_count ? run->findings[0].id : "",
                            examples[i].finding ?: "");
        assert_true(run->finding_count <= 1);
        if (examples[i].finding)
            assert_text_has(run->findings[0].text, examples[i].advice);
        if (examples[i].finding && examples[i].blocked_s == 0)
            assert_near(run->findings[0].saving_s,
                        run->findings[0].kind == FINDING_SCALAR_LOOP ? 80.0 / 3 : 40, 1e-6);
        analysed_teardown(&test);
    }
}

static const json_t *first_run(const struct analysed *test)
{
    return json_array_get(value_at(test->json, "runs"), 0);
}

static void the_nodes_times_in_one_loop_add_up(void **state)
{
    static const char *const nodes[] = {"n1", "n2", "n3"};
    const json_t *row;

    for (uint32_t rank = 0; rank < 3; rank++) {
        struct simulated *sim = analysed_node(*state, 0, nodes[rank]);
        ProfileProcess *process = simulated_rank(sim, "solver", "launch", rank, 3);
        struct simulated_loop loop;

        sim->profile.instruction_set = rank == 1 ? INSTRUCTION_SET__AVX2 : INSTRUCTION_SET__AVX512;
        simulated_cpu(sim, process, 0, "main > sweep", 100);
        simulated_loop_init(&loop, sim, "sweep", AVX, 40 + 10 * rank);
        loop.outer.total_us += 10000000;
        if (rank == 0)
            loop.inner.place = NULL;
        simulated_loop_add(&loop, sim, process);
    }
    analyse(*state);
    assert_int_equal(json_array_size(value_at(first_run(*state), "loops")), 1);
    row = json_array_get(value_at(first_run(*state), "loops"), 0);
    assert_near(figure_at(row, "share_pct"), 50, 1e-6);
    assert_int_equal(count_at(row, "vector_bits"), 256);
    assert_int_equal(count_at(row, "line"), 12);
    assert_int_equal(count_at(row, "depth"), 2);
    assert_near(figure_at(json_array_get(value_at(row, "outer"), 0), "total_pct"), 60, 1e-6);
    assert_int_equal(count_at(value_at(first_run(*state), "vectors"), "cpu_bits"), 256);
    assert_text_has(((struct analysed *)*state)->text, "256-bit FP     2  sweep  solver.c:12-14");
}

static void a_loop_is_scalar_unless_most_of_its_time_is_on_vectors(void **state)
{
    struct loop_row loop = {.cpu_s = 10, .work_s = {[SCALAR] = 5, [SSE] = 2, [AVX] = 3}};

    (void)state;
    assert_int_equal(loop_vector_bits(&loop), 0);
    loop.work_s[SCALAR] = 4;
    loop.work_s[PROFILE_LOOPS__WORK__OTHER_256] = 1;
    assert_int_equal(loop_vector_bits(&loop), 256);
}

static void a_loop_inside_itself_makes_the_profile_unreadable(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "solver");
    struct simulated_loop loop;
    const Upload *upload;

    simulated_cpu(sim, process, 0, "main > sweep", 100);
    simulated_loop_init(&loop, sim, "sweep", AVX, 50);
    loop.inner.outer = 2;
    simulated_loop_add(&loop, sim, process);
    upload = simulated_upload(sim);
    assert_null(profile_decode(upload->profile.data, upload->profile.len, NULL));
}

static void a_collector_without_a_decoder_is_told_of(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "solver");
    struct simulated_loop loop = {.message = PROFILE_LOOPS__INIT};

    simulated_cpu(sim, process, 0, "main > sweep", 100);
    loop.message.no_decoder = true;
    simulated_loop_add(&loop, sim, process);
    analyse(*state);
    assert_text_has(((struct analysed *)*state)->text, "Loops     not decoded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_finding_is_raised_and_its_near_twins_are_not),
        ANALYSED_TEST(the_nodes_times_in_one_loop_add_up),
        cmocka_unit_test(a_loop_is_scalar_unless_most_of_its_time_is_on_vectors),
        ANALYSED_TEST(a_loop_inside_itself_makes_the_profile_unreadable),
        ANALYSED_TEST(a_collector_without_a_decoder_is_told_of),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
