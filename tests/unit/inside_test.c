/* What lies inside library calls, and the findings about compression and formatting. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/inside/inside.h"
#include "tests/support/analysed.h"

#define LIBC "@libc.so.6"
#define PETSC "@libpetsc.so.3.18"
#define FORTRAN "@libgfortran.so.5"
#define SOLVE "main > SNESSolve" PETSC " > KSPSolve" PETSC " > "
#define WRITE "dump > _gfortran_transfer_array_write" FORTRAN " > libgfortran.so.5+0x10" FORTRAN

static const struct inner_function *find_inner(const struct run *run, const char *name)
{
    const struct inside *inside = run->sections[SECTION_INSIDE];

    for (size_t i = 0; i < inside->count; i++) {
        if (strcmp(inside->functions[i].name, name) == 0)
            return &inside->functions[i];
    }
    return NULL;
}

static void solve(struct simulated *sim, uint32_t rank, double scale)
{
    ProfileProcess *process = simulated_rank(sim, "app", "launch", rank, 3);

    simulated_cpu(sim, process, 0, SOLVE "MatSolve" PETSC " > MatSolve_SeqAIJ" PETSC, 4 * scale);
    simulated_cpu(sim, process, 0, SOLVE "MatMult" PETSC " > libpetsc+0x10" PETSC, 2 * scale);
    simulated_cpu(sim, process, 0, SOLVE "MatMult" PETSC " > MPI_Wait@libmpi.so.40", scale);
    simulated_cpu(sim, process, 0, SOLVE "PCApply" PETSC " > KSPSolve" PETSC " > MatMult" PETSC,
                  scale);
    simulated_cpu(sim, process, 0, "main > SNESSolve" PETSC " > residual > kernel", 2 * scale);
}

static const struct run *analyse_solver(struct analysed *test)
{
    struct simulated *first = analysed_node(test, 0, "n1");

    solve(first, 0, 0.5);
    solve(first, 1, 1);
    solve(analysed_node(test, 0, "n2"), 2, 1.5);
    return analyse(test)->runs;
}

static void totals_have_all_that_was_called_and_count_recursion_once(void **state)
{
    const struct run *run = analyse_solver(*state);
    const struct inner_function *multiply = find_inner(run, "MatMult");

    assert_near(find_inner(run, "KSPSolve")->total_s, 8, 1e-6);
    assert_string_equal(multiply->call, "SNESSolve");
    assert_near(multiply->total_s, 4, 1e-6);
    assert_near(multiply->self_s, 3, 1e-6);
    assert_string_equal(multiply->callers[0].name, "KSPSolve");
    assert_near(find_inner(run, "residual")->total_s, 2, 1e-6);
    assert_near(find_inner(run, "residual")->self_s, 0, 0);
    assert_null(find_inner(run, "kernel"));
    assert_null(find_inner(run, "libpetsc+0x10"));
}

static void the_report_opens_the_call_and_callers_finds_what_is_in_it(void **state)
{
    struct analysed *test = *state;
    struct report_options options = {.function = "MatSolve"};
    char *text;

    analyse_solver(test);
    assert_text_has(test->text, "  40.0%    4.00  MatSolve                            KSPSolve\n"
                                "  40.0%    4.00  MatMult                             KSPSolve\n");
    for (size_t i = 0; report_table_at(i); i++)
        options.tables |= (strcmp(report_table_at(i)->flag, "callers") == 0) << i;
    text = report_text(test->json, &options);
    assert_text_has(text, "    0.00     4.00  MatSolve, inside SNESSolve\n"
                          "             4.00    from  KSPSolve\n"
                          "             4.00    calls MatSolve_SeqAIJ\n");
    free(text);
}

static void a_small_call_stays_closed(void **state)
{
    struct analysed *test = *state;
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");

    simulated_cpu(sim, process, 0, "main", 8);
    simulated_cpu(sim, process, 0, SOLVE "MatMult" PETSC, 2);
    assert_non_null(find_inner(analyse(test)->runs, "MatMult"));
    assert_null(strstr(test->text, "MatMult"));
}

static const char *finding_text(const struct run *run, enum finding_kind kind)
{
    for (size_t i = 0; i < run->finding_count; i++) {
        if (run->findings[i].kind == kind)
            return run->findings[i].text;
    }
    return "";
}

static void compression_on_the_one_rank_that_reads_is_found(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");

    for (uint32_t rank = 0; rank < 16; rank++) {
        ProfileProcess *process = simulated_rank(sim, "app", "launch", rank, 16);

        simulated_cpu(sim, process, 0, "main", 6);
        simulated_cpu(sim, process, 0,
                      rank == 0 ? "main > H5Dread@libhdf5.so > inflate@libz.so.1"
                                : "main > MPI_Bcast@libmpi.so.40",
                      4);
    }
    assert_text_has(finding_text(analyse(*state)->runs, FINDING_COMPRESSION),
                    "40% of the time of rank 0 goes to decompression, most of all in inflate "
                    "(from H5Dread). Store the input uncompressed (h5repack");
}

static void formatting_and_a_slow_disk_each_get_their_own_share(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, WRITE, 2);
    simulated_cpu(sim, process, 0, WRITE " > snprintf" LIBC, 4);
    simulated_cpu(sim, process, 0, WRITE " > __GI___libc_write" LIBC, 1);
    simulated_blocked(sim, process, 0, WRITE " > __GI___libc_write" LIBC, 3);
    run = analyse(*state)->runs;
    assert_near(find_function(run, "formatted WRITE")->self_s.mean, 6, 1e-6);
    assert_text_has(finding_text(run, FINDING_FORMATTED_IO), "60% of the time goes to converting");
    assert_text_has(finding_text(run, FINDING_IO_BOUND), "40% of the time goes to I/O, apart from");
}

static void no_disk_is_advised_for_time_in_fortrans_runtime(void **state)
{
    struct simulated *sim = analysed_node(*state, 0, "n1");
    ProfileProcess *process = simulated_process(sim, "app");
    const struct run *run;

    simulated_cpu(sim, process, 0, WRITE, 8);
    simulated_cpu(sim, process, 0, WRITE " > snprintf" LIBC, 0.1);
    simulated_cpu(sim, process, 0, WRITE " > write" LIBC, 2);
    run = analyse(*state)->runs;
    assert_string_equal(run->functions[0].name, "Fortran WRITE");
    assert_string_equal(finding_text(run, FINDING_FORMATTED_IO), "");
    assert_text_has(finding_text(run, FINDING_IO_BOUND), "transfer whole arrays");
    assert_null(strstr(finding_text(run, FINDING_IO_BOUND), "disk"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(totals_have_all_that_was_called_and_count_recursion_once),
        ANALYSED_TEST(the_report_opens_the_call_and_callers_finds_what_is_in_it),
        ANALYSED_TEST(a_small_call_stays_closed),
        ANALYSED_TEST(compression_on_the_one_rank_that_reads_is_found),
        ANALYSED_TEST(formatting_and_a_slow_disk_each_get_their_own_share),
        ANALYSED_TEST(no_disk_is_advised_for_time_in_fortrans_runtime),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
