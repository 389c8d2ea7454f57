/* Which symbols answer to a name or to a group in SITEPROF_FUNCTIONS. */
#include "sampler/counts/groups.h"
#include "sampler/counts/spelling.h"
#include "tests/support/analysed.h"

#include <stdlib.h>
#include <string.h>

static void symbols_are_spelt_as_their_authors_wrote_them(void **state)
{
    static const struct {
        const char *symbol;
        const char *name;
        enum symbol_role role;
    } cases[] = {
        {"solve", "solve", SYMBOL_ENTRY},
        {"solve.constprop.0.isra.0", "solve", SYMBOL_ENTRY},
        {"solve.part.0", "solve", SYMBOL_PART},
        {"solve.cold", "solve", SYMBOL_INSIDE},
        {"solve.part.0.cold", "solve", SYMBOL_INSIDE},
        {"solve._omp_fn.0", "solve", SYMBOL_INSIDE},
        {"sweep_", "sweep", SYMBOL_ENTRY},
        {"inner.1", "inner", SYMBOL_ENTRY},
        {"__physics_MOD_sweep", "physics::sweep", SYMBOL_ENTRY},
        {"physics_mp_sweep_", "physics::sweep", SYMBOL_ENTRY},
        {"_QMphysicsPsweep", "physics::sweep", SYMBOL_ENTRY},
        {"_ZL5solvei", "solve", SYMBOL_ENTRY},
        {"_Z5solveIdEvT_", "solve", SYMBOL_ENTRY},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute", SYMBOL_ENTRY},
        {"_ZN12_GLOBAL__N_14Grid4nameB5cxx11Ev", "Grid::name", SYMBOL_ENTRY},
        {"_ZNK4GridILi3ESt6vectorIdSaIdEEE5relaxEv", "Grid::relax", SYMBOL_ENTRY},
        {"_ZN4GridILN2ns4KindE1EE5relaxEv", "Grid::relax", SYMBOL_ENTRY},
        {"_ZN4GridIA3_dS0_E5relaxEv", "Grid::relax", SYMBOL_ENTRY},
        {"_ZN4GridC2Ev", "Grid::Grid", SYMBOL_ENTRY},
        {"_ZN4GridD1Ev", "Grid::~Grid", SYMBOL_ENTRY},
        {"_ZN4GridD0Ev", "_ZN4GridD0Ev", SYMBOL_ENTRY},
        {"_ZN4ring4step17h0123456789abcdefE", "ring::step", SYMBOL_ENTRY},
    };
    struct spelling spelling;

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        spelling_of(cases[i].symbol, &spelling);
        assert_string_equal(spelling.name, cases[i].name);
        assert_int_equal(spelling.role, cases[i].role);
    }
}

/* Under the sanitizers this holds every read to the symbol's own bytes. */
static void any_symbol_is_read_within_its_bounds(void **state)
{
    static const char *const pieces[] = {"_Z", "N",  "I",  "E", "L",  "S",     "D",
                                         "T",  "9",  "1",  "_", ".",  "_MOD_", "_mp_",
                                         "P",  "C1", "St", "B", "_QM"};
    struct spelling spelling;
    uint64_t seed = 5;

    (void)state;
    for (int round = 0; round < 50000; round++) {
        char text[128] = "";
        char *end = stpcpy(text, round % 2 ? "_ZN" : "");
        char *symbol;

        for (uint32_t left = draw(&seed, 20); left > 0; left--)
            end = stpcpy(end, pieces[draw(&seed, sizeof pieces / sizeof *pieces)]);
        symbol = strdup(text);
        spelling_of(symbol, &spelling);
        assert_true(spelling.stem_length <= strlen(symbol));
        assert_int_not_equal(group_of_symbol(symbol), FUNCTIONS_BLAS);
        free(symbol);
    }
}

static void a_group_has_a_library_s_interface_and_not_its_insides(void **state)
{
    static const struct {
        enum function_group group;
        const char *symbols[8];
    } cases[] = {
        {FUNCTIONS_BLAS, {"dgemm_", "cblas_zherk", "scipy_cblas_dgemm64_", "dgemv_64_", "idamax_"}},
        {FUNCTIONS_FFTW, {"fftw_execute", "fftwf_plan_dft_r2c_3d", "dfftw_execute_dft_"}},
        {FUNCTIONS_HDF5, {"H5Dwrite", "H5open", "H5LTmake_dataset"}},
        {FUNCTIONS_NETCDF, {"nc_put_vara_double", "ncmpi_open"}},
        {FUNCTIONS_PETSC, {"MatMult", "KSPSolve", "VecAXPY"}},
        {FUNCTIONS_UNGROUPED,
         {"ddot", "dgemm_kernel", "igemm_", "fftw_cpy2d", "H5D__write", "MatMult_SeqAIJ", "Match"}},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (const char *const *symbol = cases[i].symbols; *symbol; symbol++)
            assert_int_equal(group_of_symbol(*symbol), cases[i].group);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_spelt_as_their_authors_wrote_them),
        cmocka_unit_test(any_symbol_is_read_within_its_bounds),
        cmocka_unit_test(a_group_has_a_library_s_interface_and_not_its_insides),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
