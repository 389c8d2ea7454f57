/* Advice on what to ask Slurm for and which variable to set, in simulated jobs of many shapes. */
#include <string.h>

#include "analysis/report/page.h"
#include "common/format/upload.h"
#include "tests/support/analysed.h"

#define SECOND_US 1000000ULL
#define OPENMP_WORKER "gomp_thread_start@libgomp.so.1 > solve"

/* The text of the job's only finding of that id, or "". */
static const char *advice(struct analysed *test, const char *id)
{
    const struct job *job = analyse(test);
    const char *text = "";

    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        for (size_t i = 0; i < run->finding_count; i++) {
            if (strcmp(run->findings[i].id, id) != 0)
                continue;
            assert_string_equal(text, "");
            text = run->findings[i].text;
        }
    }
    return text;
}

static void assert_no_option(const char *text)
{
    assert_text_has(text, "stay unused");
    assert_null(strstr(text, "--"));
}

static struct simulated *add_script(struct analysed *test, uint32_t cpus)
{
    struct simulated *script = analysed_node(test, STEP_BATCH, "n1");

    script->upload.node_cpus = script->profile.job_cpus = script->profile.online_cpus = cpus;
    script->profile.job_nodes = 1;
    return script;
}

static ProfileProcess *add_program(struct simulated *script, const char *name, unsigned start_s,
                                   unsigned seconds, unsigned threads)
{
    ProfileProcess *process = simulated_process(script, name);

    process->task = false;
    process->start_us += start_s * SECOND_US;
    process->peak_rss_kib = 1000 * KIB;
    for (unsigned thread = 0; thread < threads; thread++)
        simulated_cpu(script, process, thread, "solve", seconds);
    return process;
}

static struct simulated *add_step(struct analysed *test, uint32_t id, unsigned start_s,
                                  unsigned seconds, uint32_t ranks)
{
    static const char *const launches[] = {"0", "1", "2", "3"};
    static const char *const programs[] = {"ocean", "air", "ice", "land"};
    struct simulated *step = analysed_node(test, id, "n1");

    step->upload.start_us += start_s * SECOND_US;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        ProfileProcess *process = simulated_rank(step, programs[id], launches[id], rank, ranks);

        process->peak_rss_kib = 100 * KIB;
        simulated_cpu(step, process, 0, "solve", seconds);
    }
    return step;
}

static void a_serial_step_is_moved_and_the_cores_are_kept(void **state)
{
    add_program(add_script(*state, 8), "prepare", 0, 100, 1);
    add_step(*state, 0, 100, 50, 8);
    assert_text_has(advice(*state, "serial-step"), "1 of the 8 cores");
    assert_string_equal(advice(*state, "idle-cores"), "");
}

static void a_brief_serial_step_or_one_beside_the_ranks_stays(void **state)
{
    struct simulated *script = add_script(*state, 8);

    add_program(script, "prepare", 0, 5, 1);
    add_program(script, "monitor", 5, 100, 1);
    add_step(*state, 0, 5, 100, 7);
    assert_string_equal(advice(*state, "serial-step"), "");
}

static void a_request_serves_every_step_of_any_script(void **state)
{
    uint64_t seed = 13;

    for (int round = 0; round < 100; round++) {
        uint32_t threads = 1 + draw(&seed, 6);
        uint32_t first = 1 + draw(&seed, 8);
        uint32_t second = 1 + draw(&seed, 8);
        bool together = draw(&seed, 2);
        uint32_t tasks = together ? first + second : (first > second ? first : second);

        add_program(add_script(*state, 64), "prepare", 0, 10, threads);
        add_step(*state, 0, 10, 1 + draw(&seed, 20), first);
        add_step(*state, 1, together ? 10 : 40, 1 + draw(&seed, 20), second);
        assert_text_has(
            advice(*state, "idle-cores"),
            phrase("--ntasks=%u --cpus-per-task=%u.", tasks, (threads + tasks - 1) / tasks).text);
        analysed_teardown(state);
        assert_int_equal(analysed_setup(state), 0);
    }
}

static void a_script_and_its_pool_have_one_finding(void **state)
{
    struct simulated *script = add_script(*state, 16);

    add_program(script, "train", 0, 100, 1);
    for (int worker = 0; worker < 4; worker++)
        add_program(script, "train", 0, 100, 1)->forked_from = 1;
    assert_text_has(advice(*state, "idle-cores"), "--ntasks=1 --cpus-per-task=5. Or start more wo");
}

static void no_option_is_given_for_a_script_that_is_not_known_whole(void **state)
{
    struct simulated *script = add_script(*state, 16);
    struct simulated *step = add_step(*state, 0, 0, 100, 2);

    assert_text_has(advice(*state, "idle-cores"), "--ntasks=2");
    script->upload.final = false;
    assert_no_option(advice(*state, "idle-cores"));
    script->upload.final = true;
    step->upload.wait_status = 1 << 8;
    assert_no_option(advice(*state, "idle-cores"));
    step->upload.wait_status = 0;

    /* A step that only starts its tasks would fail with fewer. */
    add_step(*state, 1, 100, 0, 16);
    assert_no_option(advice(*state, "idle-cores"));
}

static void cores_are_not_called_idle_beside_work_that_was_not_seen(void **state)
{
    struct simulated *script = add_script(*state, 16);
    ProfileProcess *other;

    add_program(script, "solver", 0, 100, 1);
    other = add_program(script, "srun", 100, 50, 0);
    other->end_us = other->start_us + 50 * SECOND_US;
    assert_string_equal(advice(*state, "idle-cores"), "");
    other->program = "static";
    other->not_sampled = NOT_SAMPLED__STATIC;
    assert_text_has(advice(*state, "idle-cores"), "--ntasks=1");
    other->user_us = 60 * SECOND_US;
    assert_string_equal(advice(*state, "idle-cores"), "");
}

static void memory_and_time_are_lowered_only_for_a_typical_job(void **state)
{
    struct simulated *script = add_script(*state, 1);
    ProfileProcess *process = add_program(script, "solver", 0, 3000, 1);

    script->upload.time_limit_s = 24 * 3600;
    script->upload.memory_mib = 64000;
    assert_text_has(advice(*state, "unused-time"), "--time=2:30:00");
    assert_text_has(advice(*state, "unused-memory"), "--mem=2304M");
    script->upload.memory_per_cpu = true;
    assert_text_has(advice(*state, "unused-memory"), "--mem-per-cpu=2304M");

    process->peak_rss_kib = 0;
    assert_string_equal(advice(*state, "unused-memory"), "");
    process->peak_rss_kib = 20000 * KIB;
    assert_string_equal(advice(*state, "unused-memory"), "");
    process->peak_rss_kib = 1000 * KIB;

    script->upload.array_job_id = 7;
    assert_string_equal(advice(*state, "unused-time"), "");
    script->upload.array_job_id = 0;
    script->upload.wait_status = 1 << 8;
    assert_string_equal(advice(*state, "unused-time"), "");
    assert_string_equal(advice(*state, "unused-memory"), "");
    script->upload.wait_status = 0;
    script->upload.time_limit_s = 4 * 3600;
    assert_string_equal(advice(*state, "unused-time"), "");
}

static void the_variable_is_that_of_the_library_that_started_the_threads(void **state)
{
    static const char *const cases[][2] = {
        {OPENMP_WORKER, "set OMP_NUM_THREADS=1"},
        {OPENMP_WORKER " > dgemm_@libopenblas.so.0", "set OMP_NUM_THREADS=1"},
        {"blas_thread_server@libopenblas.so.0", "set OPENBLAS_NUM_THREADS=1"},
        {"__kmp_launch@libiomp5.so > gemm@libmkl_intel_thread.so.2", "set MKL_NUM_THREADS=1"},
        {"bli_l3_thread_entry@libblis.so.4", "set BLIS_NUM_THREADS=1"},
        {"work > dgemm_@libopenblas.so.0", "give it 1 working thread"},
        {"work", "give it 1 working thread"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct simulated *script = add_script(*state, 1);
        ProfileProcess *process = add_program(script, "solver", 0, 100, 1);

        simulated_cpu(script, process, 1, cases[i][0], 100);
        process->cpus = "0";
        process->cpu_count = 1;
        for (size_t k = 0; k < script->profile.n_modules; k++)
            script->profile.modules[k]->openblas_threads =
                strstr(script->profile.modules[k]->path, "openblas") != NULL;
        assert_text_has(advice(*state, "oversubscription"), cases[i][1]);
        analysed_teardown(state);
        assert_int_equal(analysed_setup(state), 0);
    }
}

static void a_core_type_is_one_that_both_the_cpu_and_the_build_have(void **state)
{
    enum {
        UP_TO_AVX2 = 1 << INSTRUCTION_SET__AVX | 1 << INSTRUCTION_SET__AVX2,
        ALL = UP_TO_AVX2 | 1 << INSTRUCTION_SET__AVX512,
    };
    static const struct {
        const char *kernel;
        InstructionSet cpu;
        uint32_t offers;
        const char *expected; /* NULL for no finding */
    } cases[] = {
        {"dgemm_kernel_PRESCOTT", INSTRUCTION_SET__AVX512, ALL, "CORETYPE=SkylakeX."},
        {"zgemm_kernel_n_PRESCOTT", INSTRUCTION_SET__AVX2, ALL, "CORETYPE=Haswell."},
        {"dgemm_kernel_PRESCOTT", INSTRUCTION_SET__AVX512, UP_TO_AVX2, "CORETYPE=Haswell."},
        {"dgemm_kernel_PRESCOTT", INSTRUCTION_SET__AVX512, 0, "Use a build of OpenBLAS"},
        {"dgemm_kernel_HASWELL", INSTRUCTION_SET__AVX512, UP_TO_AVX2, NULL},
        {"dgemm_kernel_ZEN", INSTRUCTION_SET__AVX2, ALL, NULL},
        {"dgemm_kernel_PRESCOTT", INSTRUCTION_SET__UNTOLD, ALL, NULL},
        {"dgemm_kernel_PRESCOTT", 99, ALL, NULL},
        {"mkl_blas_mc3_dgemm_kernel_0", INSTRUCTION_SET__AVX2, 0, "MKL"},
        {"mkl_blas_def_dgemm_kernel_zen", INSTRUCTION_SET__AVX512, 0, NULL},
        {"bli_dgemm_generic_ref", INSTRUCTION_SET__AVX2, 0, "Use a build of BLIS"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct simulated *script = add_script(*state, 1);

        simulated_cpu(script, simulated_process(script, "solver"), 0, cases[i].kernel, 100);
        script->profile.instruction_set = cases[i].cpu;
        script->profile.modules[0]->openblas_kernels = cases[i].offers;
        if (cases[i].expected)
            assert_text_has(advice(*state, "blas-kernel"), cases[i].expected);
        else
            assert_string_equal(advice(*state, "blas-kernel"), "");
        analysed_teardown(state);
        assert_int_equal(analysed_setup(state), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(a_serial_step_is_moved_and_the_cores_are_kept),
        ANALYSED_TEST(a_brief_serial_step_or_one_beside_the_ranks_stays),
        ANALYSED_TEST(a_request_serves_every_step_of_any_script),
        ANALYSED_TEST(a_script_and_its_pool_have_one_finding),
        ANALYSED_TEST(no_option_is_given_for_a_script_that_is_not_known_whole),
        ANALYSED_TEST(cores_are_not_called_idle_beside_work_that_was_not_seen),
        ANALYSED_TEST(memory_and_time_are_lowered_only_for_a_typical_job),
        ANALYSED_TEST(the_variable_is_that_of_the_library_that_started_the_threads),
        ANALYSED_TEST(a_core_type_is_one_that_both_the_cpu_and_the_build_have),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
