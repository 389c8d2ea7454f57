#include "sampler/collector/symbols/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/collector/symbols/demangle.h"
#include "sampler/collector/symbols/long_names.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define DIGITS "0123456789"

static void replace_front(char *text, size_t length, const char *with)
{
    memmove(text + strlen(with), text + length, strlen(text + length) + 1);
    while (*with)
        *text++ = *with++;
}

static bool cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text);

    if (length <= strlen(suffix) || strcmp(text + length - strlen(suffix), suffix) != 0)
        return false;
    text[length - strlen(suffix)] = '\0';
    return true;
}

static bool is_number(const char *text)
{
    return text[0] && text[strspn(text, DIGITS)] == '\0';
}

/* A compiler splits and clones functions; the parts are all the one function. Other dots stay,
 * because Go's names have them. There, `main.part` is a function and `solve.part.0` a part. */
static void cut_clone_suffixes(char *symbol, struct name_origin origin)
{
    static const char *const marks[] = {"cold",      "isra",   "constprop",  "part",
                                        "lto_priv",  "llvm",   "localalias", "specialized",
                                        "extracted", "__uniq", "__part"};

    for (char *dot = strchr(symbol + 1, '.'); dot; dot = strchr(dot + 1, '.')) {
        size_t length = strcspn(dot + 1, ".");
        const char *rest = dot + 1 + length;

        if (origin.go && !(*rest && is_number(rest + 1)))
            continue;
        for (size_t i = 0; i < COUNT(marks); i++) {
            if (length == strlen(marks[i]) && strncmp(dot + 1, marks[i], length) == 0) {
                *dot = '\0';
                return;
            }
        }
    }
}

/* Intel's classic compilers: L_sweep__26__par_loop0_2.2, where 26 is the line. */
static bool cut_intel_region(char *symbol)
{
    char *mark = strstr(symbol, "__par_loop") ?: strstr(symbol, "__par_region");

    if (!mark || !text_starts_with(symbol, "L_"))
        return false;
    while (isdigit((unsigned char)mark[-1]))
        mark--;
    if (mark[-1] != '_' || mark - 1 <= symbol + strlen("L_"))
        return false;
    mark[-1] = '\0';
    replace_front(symbol, strlen("L_"), "");
    return true;
}

/* NVIDIA's compilers: __nv_sweep__F1L26_2, likewise. */
static bool cut_nvidia_region(char *symbol)
{
    char *mark = strrchr(symbol, 'F');

    if (!mark || fnmatch("__nv_?*_F+([0-9])L+([0-9])_+([0-9])*(_)", symbol, FNM_EXTMATCH) != 0)
        return false;
    mark[-1] = '\0';
    replace_front(symbol, strlen("__nv_"), "");
    return true;
}

/* If the symbol is the body of an OpenMP region, leaves that of the function which holds it. */
static bool cut_openmp_region(char *symbol)
{
    /* Of GCC, clang, flang, Intel's LLVM compilers and Cray's Fortran. */
    static const char *const marks[] = {"._omp_fn.", ".omp_outlined", "..omp_par", ".DIR.OMP.",
                                        "_cray$mt$"};

    for (size_t i = 0; i < COUNT(marks); i++) {
        char *mark = strstr(symbol, marks[i]);

        if (mark && mark > symbol)
            *mark = '\0';
        if (mark)
            return true;
    }
    return cut_intel_region(symbol) || cut_nvidia_region(symbol);
}

size_t name_before_serial(const char *symbol)
{
    size_t length = strcspn(symbol, ".");

    return symbol[length] && isdigit((unsigned char)symbol[length + 1]) ? length : 0;
}

/* Go escapes the dots and odd bytes in a package's path, and marks a function in assembly. */
static void tidy_go(char *text)
{
    cut_suffix(text, ".abi0");
    for (char *at = strchr(text, '%'); at; at = strchr(at + 1, '%')) {
        char byte[2] = "";

        if (isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))
            byte[0] = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        if (byte[0])
            replace_front(at, 3, byte);
    }
}

/* julia_stepNOT._1234 is step!, and so is the jfptr_ wrapper through which it may be called. */
static bool tidy_julia(char *text)
{
    static const char *const escapes[][2] = {
        {"NOT.", "!"}, {"YY.", "#"},  {"DOT.", "."}, {"SUM.", "+"}, {"SUB.", "-"},  {"MUL.", "*"},
        {"DIV.", "/"}, {"POW.", "^"}, {"EQ.", "="},  {"LT.", "<"},  {"GT.", ">"},   {"AT.", "@"},
        {"OR.", "|"},  {"AND.", "&"}, {"TLD.", "~"}, {"COL.", ":"}, {"RDV.", "\\"}, {"REM.", "%"}};

    cut_suffix(text, ".autoinit_trampoline");
    if (fnmatch("@(julia|japi1|japi3|jfptr)_?*_+([0-9])*([.u]+([0-9]))*(.clone_+([0-9]))", text,
                FNM_EXTMATCH)
        != 0)
        return false;
    if (strstr(text, ".clone_"))
        *strstr(text, ".clone_") = '\0';
    *strrchr(text, '_') = '\0';
    replace_front(text, strlen("julia_"), "");
    for (char *at = text; *at; at++) {
        for (size_t i = 0; i < COUNT(escapes); i++) {
            if (text_starts_with(at, escapes[i][0]))
                replace_front(at, strlen(escapes[i][0]), escapes[i][1]);
        }
    }
    return true;
}

static bool is_mpi_profiling_name(const char *symbol)
{
    return strncasecmp(symbol, "pmpi_", 5) == 0;
}

/* PMPI_Send, mpi_send_, pmpi_send__, MPI_Send_f08 and MPI_SEND are all MPI_Send. */
static bool tidy_mpi(char *text, struct name_origin origin)
{
    static const char *const bindings[] = {"_f08ts", "_f08", "_fts", "_f"};
    size_t prefix = strcspn(text, "_") + 1;

    if (!is_mpi_profiling_name(text)
        && !(origin.mpi && (strncasecmp(text, "mpi_", 4) == 0 || text_starts_with(text, "pmpir_"))))
        return false;
    replace_front(text, prefix, "MPI_");
    for (char *at = text + 4; *at; at++)
        *at = (char)(at == text + 4 ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    while (cut_suffix(text, "_"))
        continue;
    for (size_t i = 0; i < COUNT(bindings) && !cut_suffix(text, bindings[i]); i++)
        continue;
    return true;
}

static void tidy_unmangled(char *text, struct name_origin origin)
{
    size_t before_serial;

    if (origin.julia && tidy_julia(text))
        return;
    cut_clone_suffixes(text, origin);
    before_serial = name_before_serial(text);
    if (before_serial > 0 && is_number(text + before_serial + 1) && !origin.has_namesake)
        text[before_serial] = '\0';
    if (origin.go)
        tidy_go(text);
    if (!tidy_mpi(text, origin))
        fortran_name_tidy(text, origin.fortran);
}

void name_tidy(struct name *name, const char *symbol, struct name_origin origin)
{
    char *bare = strndup(symbol, strcspn(symbol, "@"));
    char *demangled;

    *name = (struct name){.openmp_region = bare && cut_openmp_region(bare)};
    demangled = bare ? demangle(bare) : NULL;
    if (demangled)
        long_name_fit(name->text, demangled);
    else
        long_name_fit(name->text, bare && bare[0] ? bare : symbol);
    if (!demangled && name->text[0])
        tidy_unmangled(name->text, origin);
    free(demangled);
    free(bare);
}

int name_compare_aliases(const char *left, const char *right)
{
    size_t left_length = strcspn(left, "@");
    size_t right_length = strcspn(right, "@");

    if (is_mpi_profiling_name(left) != is_mpi_profiling_name(right))
        return is_mpi_profiling_name(left) ? -1 : 1;
    if (strspn(left, "_") != strspn(right, "_"))
        return strspn(left, "_") < strspn(right, "_") ? -1 : 1;
    if (left_length != right_length)
        return left_length < right_length ? -1 : 1;
    return strcmp(left, right);
}

bool name_is_mpi_library(const char *file_name)
{
    static const char *const prefixes[] = {"libmpi.", "libmpi_", "libmpich", "libmpifort"};

    for (size_t i = 0; i < COUNT(prefixes); i++) {
        if (text_starts_with(file_name, prefixes[i]))
            return true;
    }
    return false;
}
