#include "sampler/counts/groups.h"

#include <string.h>

#include "common/base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ROUTINE_BYTES 16

/* By their names without the letter of the precision, and with Fortran's arguments. */
static const struct blas_family {
    const char *routines;
    struct size_arguments sizes;
} blas_families[] = {
    {"gemm|gemm3m", {.first = 2, .count = 3}},
    {"symm|hemm|syrk|herk|syr2k|her2k", {.first = 2, .count = 2}},
    {"trmm|trsm", {.first = 4, .count = 2}},
    {"gemv|gbmv", {.first = 1, .count = 2}},
    {"ger|geru|gerc", {.first = 0, .count = 2}},
    {"symv|hemv|spmv|hpmv|sbmv|hbmv|syr|her|spr|hpr|syr2|her2|spr2|hpr2", {.first = 1, .count = 1}},
    {"trmv|trsv|tbmv|tbsv|tpmv|tpsv", {.first = 3, .count = 1}},
    {"axpy|copy|swap|scal|dot|dotu|dotc|dotu_sub|dotc_sub|nrm2|asum|rot|rotg|rotm|rotmg", {0}},
};

static const char mixed_blas_routines[] = "isamax|idamax|icamax|izamax|scnrm2|dznrm2|scasum|dzasum|"
                                          "csscal|zdscal|csrot|zdrot|sdsdot|dsdot";

static bool skip_prefix(const char **text, const char *prefix)
{
    bool has_it = text_starts_with(*text, prefix);

    if (has_it)
        *text += strlen(prefix);
    return has_it;
}

/* `prefixes` reads like "Vec|Mat". */
static bool skip_any_prefix(const char **text, const char *prefixes)
{
    for (;;) {
        size_t length = strcspn(prefixes, "|");

        if (strncmp(*text, prefixes, length) == 0) {
            *text += length;
            return true;
        }
        if (!prefixes[length])
            return false;
        prefixes += length + 1;
    }
}

/* NumPy's copy of OpenBLAS has a prefix, and builds with 64-bit integers have suffixes. */
static const struct blas_family *find_blas_family(const char *symbol, bool *is_cblas)
{
    static const struct blas_family mixed = {0};
    static const char *const suffixes[] = {"_64_", "64_", "_64", "_", ""};
    char routine[ROUTINE_BYTES] = "";
    size_t length;

    skip_prefix(&symbol, "scipy_");
    *is_cblas = skip_prefix(&symbol, "cblas_");
    length = strnlen(symbol, ROUTINE_BYTES);
    if (length == ROUTINE_BYTES || length == 0 || !strchr("sdczi", symbol[0]))
        return NULL;
    for (size_t i = 0; !routine[0]; i++) {
        size_t cut = strlen(suffixes[i]);

        if (cut < length && strcmp(symbol + length - cut, suffixes[i]) == 0)
            memcpy(routine, symbol, length - cut);
    }
    if (!*is_cblas && strlen(routine) == length)
        return NULL;
    for (size_t i = 0; symbol[0] != 'i' && i < sizeof blas_families / sizeof *blas_families; i++) {
        if (text_is_one_of(routine + 1, blas_families[i].routines))
            return &blas_families[i];
    }
    return text_is_one_of(routine, mixed_blas_routines) ? &mixed : NULL;
}

/* The library exports its insides too. */
static bool is_fftw(const char *symbol)
{
    if (!skip_any_prefix(&symbol, "fftw_|fftwf_|fftwl_|fftwq_|dfftw_|sfftw_"))
        return false;
    skip_prefix(&symbol, "mpi_");
    return skip_any_prefix(&symbol, "execute|plan_dft|plan_many|plan_guru|plan_r2r|plan_transpose|"
                                    "destroy_plan|import_wisdom|export_wisdom");
}

/* H5Dwrite and H5open, but not H5D_write or H5D__write. */
static bool is_hdf5(const char *symbol)
{
    if (!skip_prefix(&symbol, "H5"))
        return false;
    symbol += strspn(symbol, CAPITALS);
    return *symbol >= 'a' && *symbol <= 'z';
}

static bool is_netcdf(const char *symbol)
{
    return skip_any_prefix(&symbol, "nc_|ncmpi_");
}

/* MatMult, but not MatMult_SeqAIJ. */
static bool is_petsc(const char *symbol)
{
    return skip_any_prefix(&symbol, "Vec|Mat|KSP|PC|SNES|TS|DM|Tao|IS|PetscSF")
           && strspn(symbol, CAPITALS) > 0 && !strchr(symbol, '_');
}

enum function_group group_named(const char *word)
{
    static const char *const names[] = {
        [FUNCTIONS_BLAS] = "blas",     [FUNCTIONS_FFTW] = "fftw",   [FUNCTIONS_HDF5] = "hdf5",
        [FUNCTIONS_NETCDF] = "netcdf", [FUNCTIONS_PETSC] = "petsc",
    };

    for (size_t group = FUNCTIONS_BLAS; group < sizeof names / sizeof *names; group++) {
        if (strcmp(word, names[group]) == 0)
            return (enum function_group)group;
    }
    return FUNCTIONS_UNGROUPED;
}

enum function_group group_of_symbol(const char *symbol)
{
    bool is_cblas;

    if (find_blas_family(symbol, &is_cblas))
        return FUNCTIONS_BLAS;
    if (is_fftw(symbol))
        return FUNCTIONS_FFTW;
    if (is_hdf5(symbol))
        return FUNCTIONS_HDF5;
    if (is_netcdf(symbol))
        return FUNCTIONS_NETCDF;
    return is_petsc(symbol) ? FUNCTIONS_PETSC : FUNCTIONS_UNGROUPED;
}

/* The C interface has the matrices' layout as a further first argument. */
struct size_arguments group_size_arguments(const char *symbol)
{
    bool is_cblas;
    const struct blas_family *family = find_blas_family(symbol, &is_cblas);
    struct size_arguments sizes = family ? family->sizes : (struct size_arguments){0};

    sizes.first += is_cblas;
    sizes.by_value = is_cblas;
    return sizes;
}
