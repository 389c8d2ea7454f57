/* Symbols become the names that their authors wrote. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/collector/symbols/names.h"

static void test_names_are_tidied(void **unused)
{
    static const struct {
        const char *symbol;
        const char *name;
        struct name_origin origin;
    } cases[] = {
        {"solve.isra.0", "solve", {0}},
        {"solve.constprop.0.cold", "solve", {0}},
        {"main.partition", "main.partition", {0}},
        {"memcpy@@GLIBC_2.14", "memcpy", {0}},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute", {0}},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii.cold", "LAMMPS_NS::PairLJCut::compute", {0}},
        {"_ZNK4mesh4Grid4nameB5cxx11Ev", "mesh::Grid::name", {0}},
        {"_ZNK4mesh4GridclEi", "mesh::Grid::operator()", {0}},
        {"_Znot_mangled", "_Znot_mangled", {0}},
        {"__solver_MOD_sweep._omp_fn.0", "solver::sweep", {0}},
        {"dgemm_", "dgemm", {.fortran = true}},
        {"total_", "total_", {0}},
        {"MAIN__", "MAIN__", {.fortran = true}},
        {"PMPI_Send", "MPI_Send", {0}},
        {"pmpi_send__", "MPI_Send", {0}},
        {"mpi_send_", "MPI_Send", {.mpi = true}},
        {"MPI_Send_f08", "MPI_Send", {.mpi = true}},
        {"mpi_send_f08ts_", "MPI_Send", {.mpi = true}},
        {"MPI_COMM_RANK", "MPI_Comm_rank", {.mpi = true}},
        {"mpi_setup", "mpi_setup", {0}},
    };

    (void)unused;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct name name;

        name_tidy(&name, cases[i].symbol, cases[i].origin);
        assert_string_equal(name.text, cases[i].name);
    }
}

static void test_openmp_regions_are_marked(void **unused)
{
    struct name name;

    (void)unused;
    name_tidy(&name, "sweep._omp_fn.3", (struct name_origin){0});
    assert_true(name.openmp_region);
    name_tidy(&name, "sweep.cold", (struct name_origin){0});
    assert_false(name.openmp_region);
}

static void test_the_public_alias_wins(void **unused)
{
    (void)unused;
    assert_true(name_compare_aliases("malloc", "__libc_malloc") < 0);
    assert_true(name_compare_aliases("free@@GLIBC_2.2.5", "cfree") < 0);
    assert_true(name_compare_aliases("ompi_send_f", "pmpi_send__") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_are_tidied),
        cmocka_unit_test(test_openmp_regions_are_marked),
        cmocka_unit_test(test_the_public_alias_wins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
