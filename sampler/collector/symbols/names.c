#include "sampler/collector/symbols/names.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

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

/* A compiler splits and clones functions; the parts are all the one function. Other dots stay,
 * because Go's names have them. */
static void cut_clone_suffixes(char *symbol)
{
    static const char *const marks[] = {"cold",     "isra",       "constprop",  "part",
                                        "lto_priv", "llvm",       "localalias", "omp_outlined",
                                        "_omp_fn",  "specialized"};

    for (char *dot = strchr(symbol + 1, '.'); dot; dot = strchr(dot + 1, '.')) {
        size_t length = strcspn(dot + 1, ".");

        for (size_t i = 0; i < COUNT(marks); i++) {
            if (length == strlen(marks[i]) && strncmp(dot + 1, marks[i], length) == 0) {
                *dot = '\0';
                return;
            }
        }
    }
}

static bool tidy_cxx(struct name *name, const char *symbol)
{
    /* With no options this leaves out the arguments and the return type. */
    char *plain = text_starts_with(symbol, "_Z") ? cplus_demangle_v3(symbol, DMGL_NO_OPTS) : NULL;
    char *tag;

    if (!plain)
        return false;
    while ((tag = strstr(plain, "[abi:")) && strchr(tag, ']'))
        replace_front(tag, (size_t)(strchr(tag, ']') + 1 - tag), "");
    snprintf(name->text, sizeof name->text, "%s", plain);
    free(plain);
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

static void tidy_fortran(char *text, struct name_origin origin)
{
    char *mark = strstr(text, "_MOD_");

    if (mark && mark > text + 2 && text_starts_with(text, "__")) {
        replace_front(mark, strlen("_MOD_"), "::");
        replace_front(text, 2, "");
    } else if (origin.fortran && islower((unsigned char)text[0])
               && text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0') {
        cut_suffix(text, "_");
    }
}

void name_tidy(struct name *name, const char *symbol, struct name_origin origin)
{
    char *bare = strndup(symbol, strcspn(symbol, "@"));

    name->openmp_region = strstr(symbol, "._omp_fn.") || strstr(symbol, ".omp_outlined");
    if (bare && bare[0])
        cut_clone_suffixes(bare);
    snprintf(name->text, sizeof name->text, "%s", bare && bare[0] ? bare : symbol);
    if (bare && !tidy_cxx(name, bare) && !tidy_mpi(name->text, origin))
        tidy_fortran(name->text, origin);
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
