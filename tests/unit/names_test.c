/* Symbols become the names that their authors wrote. */
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
        {"dgemm_", "dgemm", {.fortran = FORTRAN_NOT_INTEL}},
        {"total_", "total_", {0}},
        {"MAIN__", "MAIN__", {.fortran = FORTRAN_NOT_INTEL}},
        {"__physics.impl_MOD_helper", "physics::impl::helper", {0}},
        {"__physics_NMOD_sweep", "physics::sweep", {0}},
        {"inner.0", "inner", {0}},
        {"inner.0.isra.0", "inner", {0}},
        {"inner.1.cold", "inner.1", {.has_namesake = true}},
        {"master.0.solve_", "solve", {0}},
        {"_QMphysicsFouterPinner", "physics::outer::inner", {0}},
        {"_QMphysicsSimplPhelper", "physics::impl::helper", {0}},
        {"_QFPinner", "inner", {0}},
        {"_QQmain", "MAIN__", {0}},
        {"_Quit", "_Quit", {0}},
        {"physics_mp_sweep_", "physics::sweep", {0}},
        {"mp_bands_mp_mp_start_", "mp_bands::mp_start", {.fortran = FORTRAN_MAYBE_INTEL}},
        {"physics.impl_mp_helper_", "physics::impl::helper", {0}},
        {"model_IP_inner_", "model::inner", {0}},
        {"second_mp_energy_", "second_mp_energy", {.fortran = FORTRAN_NOT_INTEL}},
        {"big_mp_add", "big_mp_add", {0}},
        {"physics_sweep_", "physics_sweep", {.fortran = FORTRAN_NOT_INTEL}},
        {"sweep$physics_", "physics::sweep", {0}},
        {"inner$outer$physics_", "physics::outer::inner", {0}},
        {"_ZN4grid13gr$uf6$$udf$e17h737fd8a52ea6b2f6E", "grid::größe", {0}},
        {"_ZN4grid4part4step17h737fd8a52ea6b2f6E.llvm.42", "grid::part::step", {0}},
        {"_ZN37_$LT$r..part..Mesh$u20$as$u20$Run$GT$4step17h737fd8a52ea6b2f6E",
         "<r::part::Mesh as Run>::step",
         {0}},
        {"_RNvXNtCs6GmmlP4bgsG_1r4gridINtB2_4MeshdENtB2_4Step4stepB4_",
         "<r::grid::Mesh<f64> as r::grid::Step>::step",
         {0}},
        {"_D4grid4stepFiZv", "grid.step", {0}},
        {"main.part", "main.part", {.go = true}},
        {"main.init.0", "main.init.0", {.go = true}},
        {"solve.part.0", "solve", {.go = true}},
        {"runtime.memmove.abi0", "runtime.memmove", {.go = true}},
        {"gopkg.in/yaml%2ev3.Marshal", "gopkg.in/yaml.v3.Marshal", {.go = true}},
        {"julia_stepNOT._1234", "step!", {.julia = true}},
        {"japi1_print_to_string_45.clone_1", "print_to_string", {.julia = true}},
        {"julia_set_256", "julia_set_256", {0}},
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

static void test_openmp_regions_have_the_name_of_their_function(void **unused)
{
    static const char *const regions[][2] = {
        {"sweep._omp_fn.3", "sweep"},
        {"_Z5sweepv.omp_outlined", "sweep"},
        {".omp_outlined..7", ".omp_outlined..7"},
        {"_QMphysicsPsweep..omp_par", "physics::sweep"},
        {"physics_mp_sweep_.DIR.OMP.PARALLEL.LOOP.2.split78", "physics::sweep"},
        {"L__Z6scalarPfll_26__par_loop0_2.2", "scalar"},
        {"__nv_MAIN__F1L38_1", "MAIN__"},
        {"sweep$physics__cray$mt$p0001", "physics::sweep"},
    };
    struct name name;

    (void)unused;
    for (size_t i = 0; i < sizeof regions / sizeof *regions; i++) {
        name_tidy(&name, regions[i][0], (struct name_origin){0});
        assert_string_equal(name.text, regions[i][1]);
        assert_true(name.openmp_region);
    }
    name_tidy(&name, "sweep.cold", (struct name_origin){0});
    assert_false(name.openmp_region);
}

/* Kernel<Pack<Field<0>, Field<1>, ..., Field<last> > >::method, with `fields` arguments. */
static struct name name_of_kernel(int fields, int last, const char *method)
{
    struct name name;
    char *symbol;
    size_t size;
    FILE *out = open_memstream(&symbol, &size);

    fputs("_ZN6KernelI4PackI", out);
    for (int i = 0; i < fields; i++)
        fprintf(out, "5FieldILi%dEE", i == fields - 1 ? last : i);
    fprintf(out, "EE%sEv", method);
    fclose(out);
    name_tidy(&name, symbol, (struct name_origin){0});
    free(symbol);
    return name;
}

static void assert_matches(const char *name, const char *pattern)
{
    if (fnmatch(pattern, name, 0) != 0)
        fail_msg("%s is not %s", name, pattern);
}

static void test_long_names_keep_their_ends_and_stay_apart(void **unused)
{
    (void)unused;
    assert_matches(name_of_kernel(85, 84, "3run").text, "Kernel<Pack<Field<0>*<84> > >::run");
    assert_matches(name_of_kernel(300, 1, "3run").text, "Kernel<Pack<...#*> >::run");
    assert_matches(name_of_kernel(300, 1, "ls").text, "Kernel<Pack<...#*> >::operator<<");
    assert_string_not_equal(name_of_kernel(300, 1, "3run").text,
                            name_of_kernel(300, 2, "3run").text);
    /* libiberty gives up on this one. */
    assert_matches(name_of_kernel(5000, 1, "3run").text, "_ZN6Kernel*...#*...*3runEv");
    assert_string_not_equal(name_of_kernel(5000, 1, "3run").text,
                            name_of_kernel(5001, 1, "3run").text);
}

/* Each argument is a pair of the one before, so the whole name would have 2^34 parts. */
static void test_a_symbol_cannot_take_all_memory_or_stack(void **unused)
{
    static char symbol[200000] = "_Z1fI1PIiiE";
    struct name name;

    (void)unused;
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        sprintf(symbol + strlen(symbol), "S0_IS%c_S%c_E", *digit, *digit);
    stpcpy(symbol + strlen(symbol), "Evv");
    name_tidy(&name, symbol, (struct name_origin){0});
    assert_string_equal(name.text, symbol);

    memset(symbol + strlen("_Z1fI"), 'P', sizeof symbol - strlen("_Z1fI") - 1);
    name_tidy(&name, symbol, (struct name_origin){0});
    assert_matches(name.text, "_Z1fIPPP*...#*...*PPP");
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
        cmocka_unit_test(test_openmp_regions_have_the_name_of_their_function),
        cmocka_unit_test(test_long_names_keep_their_ends_and_stay_apart),
        cmocka_unit_test(test_a_symbol_cannot_take_all_memory_or_stack),
        cmocka_unit_test(test_the_public_alias_wins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
