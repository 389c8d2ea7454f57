/* Which function is charged with a stack's time, and the rules that decide it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "tests/support/analysed.h"

#define LIBC "@/lib/libc.so.6"
#define MPI "@/lib/libmpi.so.40"
#define GOMP "@libgomp.so.1"
#define PETSC "@libpetsc_real.so.3.18"
#define BLAS "@libopenblas.so.0"
#define JVM "@libjvm.so"
#define JULIA "@libjulia-internal.so.1.12"
#define START "_start > __libc_start_main" LIBC " > libc.so.6+0x271d0" LIBC " > "
#define THREAD "libc.so.6+0x1098c0" LIBC " > libc.so.6+0x88ef0" LIBC " > wrap@libsiteprof.so > "

static const struct {
    const char *stack;
    const char *charged;
    enum group group;
} cases[] = {
    {START "main > solve", "solve", GROUP_USER},
    {START "main > Pair::compute@liblammps.so.0", "Pair::compute", GROUP_USER},
    {START "main > app+0x1230", "app+0x1230", GROUP_USER},
    {START "main > MPI_Send" MPI " > opal_progress@libopen-pal.so.40 > poll" LIBC, "MPI_Send",
     GROUP_MPI},
    {START "main > MPI_Recv" MPI " > progress@libunheard-of.so > read" LIBC, "MPI_Recv", GROUP_MPI},
    {START "MAIN__ > MPI_Wait@libmpi_mpifh.so.40 > MPI_Wait" MPI " > inner" MPI, "MPI_Wait",
     GROUP_MPI},
    {START "MAIN__ > libmpi_mpifh.so.40+0x50@libmpi_mpifh.so.40 > MPI_Bcast" MPI, "MPI_Bcast",
     GROUP_MPI},
    {START "main > MPI_Barrier > MPIDI_progress > sched_yield" LIBC, "MPI_Barrier", GROUP_MPI},
    {START "main > MPI_Allreduce" MPI " > op" MPI " > my_sum", "my_sum", GROUP_USER},
    {START "main > MPI_File_write_all" MPI " > MPI_Alltoall" MPI, "MPI_File_write_all", GROUP_IO},
    {START "main > MPI_Worker > crunch", "crunch", GROUP_USER},
    {"eval@python3.11 > f@MPI.cpython-311-x86_64-linux-gnu.so > MPI_Reduce" MPI " > g" MPI,
     "MPI_Reduce", GROUP_MPI},
    {"Py_BytesMain@python3.11 > eval@python3.11", "eval", GROUP_PYTHON},
    {"eval@python3.11 > matmul@_multiarray_umath.so > cblas_dgemm" BLAS " > kernel" BLAS,
     "cblas_dgemm", GROUP_BLAS},
    {START "main > dgemm_" BLAS " > GOMP_parallel" GOMP " > kernel" BLAS, "dgemm_", GROUP_BLAS},
    {START "main > sweep > GOMP_parallel" GOMP " > sweep", "sweep", GROUP_USER},
    {START "main > GOMP_parallel" GOMP " > libgomp.so.1+0x20" GOMP " > syscall" LIBC,
     "GOMP_parallel", GROUP_OMP},
    {THREAD "libgomp.so.1+0x10" GOMP " > region@libapp.so > exp@libm.so.6 > e@libm.so.6", "exp",
     GROUP_MATH},
    {THREAD "libgomp.so.1+0x10" GOMP " > kernel" BLAS " > inner" BLAS, "kernel", GROUP_BLAS},
    {THREAD "libopenblas.so.0+0x10" BLAS " > kernel" BLAS, "kernel", GROUP_BLAS},
    {START "main > KSPSolve" PETSC " > MatMult" PETSC " > dgemv_" BLAS, "KSPSolve", GROUP_PETSC},
    {START "main > KSPSolve" PETSC " > MPI_Allreduce" MPI " > g" MPI, "MPI_Allreduce", GROUP_MPI},
    {START "run@libapp.so > SNESSolve" PETSC " > residual@libapp.so", "residual", GROUP_USER},
    {START "main > H5Dwrite@libhdf5_serial.so.103 > deflate@libz.so.1", "deflate", GROUP_COMPRESS},
    {START "main > H5Dread@libhdf5.so > f@libh5blosc.so > LZ4_decompress_safe@liblz4.so.1", "f",
     GROUP_COMPRESS},
    {START "main > H5Dwrite@libhdf5.so > SZ_BufftoBuffCompress@libsz.so.2 > memset" LIBC,
     "SZ_BufftoBuffCompress", GROUP_COMPRESS},
    {START "main > gzwrite@libz.so.1 > write" LIBC, "write", GROUP_IO},
    {START "main > _HEXP@libcraymath.so.1", "_HEXP", GROUP_MATH},
    {START "main > __fd_exp_4@libnvcpumath.so", "__fd_exp_4", GROUP_MATH},
    {START "main > _FWF@libf.so.1 > _wrfmt@libf.so.1", "_FWF", GROUP_ETC},
    {START "main > pgf90_alloc04@libnvf.so", "pgf90_alloc04", GROUP_ETC},
    {START "main > cublasDgemm_v2@libcublas.so.12 > cuLaunch@libcuda.so.1", "cublasDgemm_v2",
     GROUP_BLAS},
    {START "main > cufftExecZ2Z@libcufft.so.11", "cufftExecZ2Z", GROUP_FFT},
    {START "main > ncclAllReduce@libnccl.so.2 > wait@libnccl.so.2", "ncclAllReduce", GROUP_NCCL},
    {START "main > execute@libtbb.so.12 > body", "body", GROUP_USER},
    {THREAD "progress@libcxi-fi.so > poll@libcxi.so.1", "progress", GROUP_MPI},
    {START "main > crc32@libz.so.1 > libz.so.1+0x30@libz.so.1", "crc32", GROUP_ETC},
    {START "main > MPI_Init" MPI " > inflate@libz.so.1", "MPI_Init", GROUP_MPI},
    {START "main > deflate", "deflate", GROUP_USER},
    {START "main > qsort" LIBC " > libc.so.6+0x3f000" LIBC " > compare@libapp.so", "compare",
     GROUP_USER},
    {START "main > __memmove_avx_unaligned_erms" LIBC, "memcpy/memmove", GROUP_ETC},
    {START "main > sleep" LIBC " > nanosleep" LIBC " > clock_nanosleep" LIBC, "sleep", GROUP_ETC},
    {START "main > __GI___libc_write" LIBC, "__GI___libc_write", GROUP_IO},
    {START "main > __fprintf_chk" LIBC " > malloc" LIBC, "__fprintf_chk", GROUP_IO},
    {START "main > read", "read", GROUP_USER},
    {START "main > operator new@libstdc++.so.6 > malloc" LIBC, "operator new", GROUP_HEAP},
    {START "MAIN__ > _gfortran_st_write@libgfortran.so.5 > write" LIBC, "Fortran WRITE", GROUP_IO},
    {START "load > _gfortran_transfer_real@libgfortran.so.5 > __strtod_internal" LIBC,
     "formatted READ", GROUP_IO},
    {START "main > sigaction@libsiteprof.so > sigaction" LIBC, "sigaction", GROUP_ETC},
    {START "main > spawn > wrap@libsiteprof.so", "spawn", GROUP_USER},
    {START "exit" LIBC " > libc.so.6+0x3e000" LIBC, "exit", GROUP_ETC},
    {"CUT > recurse > recurse", "recurse", GROUP_USER},
    {"CUT > opal_progress@libopen-pal.so.40 > poll" LIBC, "opal_progress", GROUP_MPI},
    {THREAD "thread_native_entry" JVM " > WorkerThread::run" JVM " > trim_queue" JVM
            " > memset" LIBC,
     "(garbage collection)", GROUP_HEAP},
    {THREAD "Thread::call_run" JVM " > CompileBroker::compiler_thread_loop" JVM " > malloc" LIBC,
     "(JIT compilation)", GROUP_ETC},
    {"CUT > jl_type_infer" JULIA " > ijl_gc_collect" JULIA " > jl_type_infer" JULIA,
     "(garbage collection)", GROUP_HEAP},
    {THREAD "thread_native_entry" JVM " > SymbolTable::lookup" JVM, "SymbolTable::lookup",
     GROUP_ETC},
    {START "main > WorkerThread::run", "WorkerThread::run", GROUP_USER},
    {"CUT", "[on a CPU, place unknown]", GROUP_ETC},
};

static void each_stack_is_charged_to_the_call_that_the_program_made(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    const size_t count = sizeof cases / sizeof *cases;
    static char programs[sizeof cases / sizeof *cases][24]; /* or they would be one farm */

    /* Runs are sorted by their CPU time, so they come out in the order of the table. */
    for (size_t i = 0; i < count; i++) {
        ProfileProcess *process = simulated_process(sim, "app");

        simulated_cpu(sim, process, 0, cases[i].stack, (double)(count - i));
        snprintf(programs[i], sizeof programs[i], "case%zu", i);
        process->program = programs[i];
    }
    assert_int_equal(analyse(test)->run_count, count);
    for (size_t i = 0; i < count; i++) {
        const struct function_row *top = &test->job->runs[i].functions[0];

        if (strcmp(top->name, cases[i].charged) != 0 || top->group != cases[i].group)
            fail_msg("%s went to %s in %s", cases[i].stack, top->name, group_name(top->group));
        assert_near(top->self_s.mean, (double)(count - i), 1e-6);
    }
}

static void total_time_counts_recursion_once_and_leaves_out_start_up(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, START "main > walk > visit > walk > visit > walk", 2);
    simulated_cpu(sim, process, 0, START "main > walk > visit", 1);
    simulated_blocked(sim, process, 0, START "main > MPI_Recv" MPI " > poll" LIBC, 4);
    run = analyse(*state)->runs;
    assert_int_equal(run->function_count, 4);
    assert_near(find_function(run, "walk")->self_s.mean, 2, 1e-6);
    assert_near(find_function(run, "walk")->total_s.mean, 3, 1e-6);
    assert_near(find_function(run, "main")->total_s.mean, 7, 1e-6);
    assert_near(find_function(run, "MPI_Recv")->blocked_s, 4, 1e-6);
    assert_near(find_function(run, "MPI_Recv")->all_threads_cpu_s, 0, 1e-6);
}

static void functions_that_share_a_name_and_library_are_one(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, "sweep", 1);
    simulated_cpu(sim, process, 0, "sweep > sweeq", 2);
    simulated_cpu(sim, process, 0, "sweep@libother.so", 0.5);
    sim->profile.functions[1]->name[4] = 'p';
    run = analyse(*state)->runs;
    assert_int_equal(run->function_count, 2);
    assert_near(run->functions[0].self_s.mean, 3, 1e-6);
    assert_near(run->functions[0].total_s.mean, 3, 1e-6);
    assert_string_equal(run->functions[1].library, "libother.so");
}

static void other_threads_add_cpu_time_but_no_self_time(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, "main > sweep", 2);
    simulated_cpu(sim, process, 1, THREAD "sweep", 1.5);
    simulated_cpu(sim, process, 2, THREAD "compress", 1);
    simulated_blocked(sim, process, 3, THREAD "listen > poll" LIBC, 2);
    run = analyse(test)->runs;
    assert_int_equal(run->threads, 3);
    assert_near(run->time_s, 2, 1e-6);
    assert_near(find_function(run, "sweep")->all_threads_cpu_s, 3.5, 1e-6);
    assert_near(find_function(run, "compress")->self_s.max, 0, 0);
    assert_null(find_function(run, "poll"));
    assert_text_has(test->text, "  40.0%     1.00  USER      compress\n");
}

static void time_at_no_known_place_is_shown_and_waiting_for_a_core_is_not_charged(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, "main", 1);
    simulated_cpu(sim, process, 0, "", 0.25);
    simulated_blocked(sim, process, 0, "", 2.5);
    process->threads[0]->core_wait_us = 2000000;
    run = analyse(*state)->runs;
    assert_near(find_function(run, "[on a CPU, place unknown]")->self_s.mean, 0.25, 1e-6);
    assert_near(find_function(run, "[blocked, place unknown]")->self_s.mean, 0.5, 1e-6);
    assert_near(run->core_wait_s, 2, 1e-6);
    assert_near(run->time_s, 1.75, 1e-6);

    process->threads[0]->core_wait_known = false;
    run = analyse(*state)->runs;
    assert_near(find_function(run, "[off the CPU, cause unknown]")->self_s.mean, 2.5, 1e-6);
    assert_true(isnan(run->rank_rows[0].core_wait_s) && isnan(run->rank_rows[0].blocked_s));
}

static struct rules *load_site_rules(const char *text, struct error *err)
{
    char path[] = "/tmp/siteprof-rules.XXXXXX";
    int fd = mkstemp(path);
    struct rules *rules;

    assert_int_equal(write_all(fd, text, strlen(text)), 0);
    close(fd);
    rules = rules_load(path, err);
    unlink(path);
    return rules;
}

static void a_site_extends_and_overrides_the_rules(void **state)
{
    struct rules *rules = load_site_rules("\xef\xbb\xbf# ours\r\n"
                                          "library FFT libsitefft*  # tuned\r\n"
                                          "library USER libpetsc*\n"
                                          "function IO libapp.so dump_*\n"
                                          "wrapper site-run\n"
                                          "program flock",
                                          NULL);

    (void)state;
    assert_non_null(rules);
    assert_int_equal(rules_function_group(rules, "f", "libsitefft.so.2"), GROUP_FFT);
    assert_int_equal(rules_function_group(rules, "KSPSolve", "libpetsc.so"), GROUP_USER);
    assert_int_equal(rules_function_group(rules, "dump_mesh", "libapp.so"), GROUP_IO);
    assert_int_equal(rules_function_group(rules, "dump_mesh", "libelse.so"), GROUP_USER);
    assert_true(rules_is_plumbing(rules, "site-run")
                && rules_is_plumbing(rules, "hydra_pmi_proxy"));
    assert_false(rules_is_plumbing(rules, "flock"));
    rules_destroy(rules);
}

static void a_bad_rule_is_refused_by_its_line(void **state)
{
    static const char *const refusals[][2] = {
        {"\nlibary MPI x", "line 2: unknown rule 'libary'"},
        {"library GPU libcuda*", "line 1: unknown group 'GPU'"},
        {"function IO libapp.so", "line 1: the function rule lacks a pattern"},
        {"# ours\rlibary MPI x\r", "line 2: unknown rule 'libary'"},
        {"# ours\r\n\r\nwrapper /usr/bin/site-run", "line 3: '/usr/bin/site-run' has a folder"},
        {"function IO lib/app.so dump", "line 1: 'lib/app.so' has a folder"},
        {"library FFT liba*,libb*", "line 1: patterns are parted by spaces alone"},
        {"startup enter, leave", "line 1: patterns are parted by spaces alone"},
        {"library FFT liba* \\\nlibrary IO libb*", "line 1: a \\ joins neither lines nor words"},
        {"function IO libapp.so ^dump_.*", "line 1: patterns are the shell's"},
        {"library FFT liba*|libb*", "line 1: patterns are the shell's"},
        {"library FFT -lsitefft", "line 1: '-lsitefft' is the linker's option"},
        {"library FFT \"libsitefft*\"", "line 1: a pattern takes no quotes"},
        {"library FFT liba*\u00a0libb*", "line 1: it has a no-break space"},
        {"# caf\xe9\nadvice io-bound caf\xe9", "line 2: it has a control character, or is not"},
    };
    struct error err;

    (void)state;
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        assert_null(load_site_rules(refusals[i][0], &err));
        assert_text_has(err.text, refusals[i][1]);
    }
    assert_null(rules_load("/proc/self/cmdline", &err)); /* as in UTF-16 */
    assert_text_has(err.text, "line 1: it has a NUL byte");
    assert_null(rules_load("/nonexistent/rules", &err));
    assert_text_has(err.text, "cannot read /nonexistent/rules");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(each_stack_is_charged_to_the_call_that_the_program_made),
        ANALYSED_TEST(total_time_counts_recursion_once_and_leaves_out_start_up),
        ANALYSED_TEST(functions_that_share_a_name_and_library_are_one),
        ANALYSED_TEST(other_threads_add_cpu_time_but_no_self_time),
        ANALYSED_TEST(time_at_no_known_place_is_shown_and_waiting_for_a_core_is_not_charged),
        ANALYSED_TEST(a_site_extends_and_overrides_the_rules),
        ANALYSED_TEST(a_bad_rule_is_refused_by_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
