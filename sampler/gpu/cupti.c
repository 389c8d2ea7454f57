/* Finds the CUPTI that goes with the program's CUDA. */
#include "sampler/gpu/cupti.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

#define CUPTI_FILE "libcupti.so"
#define RUNTIME_FILE "libcudart.so"

struct cupti cupti;

struct loaded_file {
    const char *stem;
    char path[PATH_MAX];
};

static int match_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    struct loaded_file *wanted = argument;

    (void)size;
    if (!text_starts_with(text_file_name(file->dlpi_name), wanted->stem))
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", file->dlpi_name);
    return 1;
}

/* PyTorch's older wheels put a hash into the name. */
static void *open_loaded(void)
{
    struct loaded_file file = {.stem = "libcupti"};

    return dl_iterate_phdr(match_file, &file) ? dlopen(file.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *open_in(const char *folder, const char *below, const char *suffix)
{
    char path[2 * PATH_MAX];

    snprintf(path, sizeof path, "%s%s" CUPTI_FILE "%s", folder, below, suffix);
    return dlopen(path, RTLD_LAZY);
}

/* From a toolkit's folder of libraries: as it is installed, packaged for Debian, or laid out by
 * pip.
 */
static void *open_near(const char *folder, const char *suffix)
{
    static const char *const places[] = {"/", "/../extras/CUPTI/lib64/", "/../../cuda_cupti/lib/",
                                         "/../../../extras/CUPTI/lib64/"};
    void *library = NULL;

    for (size_t i = 0; i < sizeof places / sizeof *places && !library; i++)
        library = open_in(folder, places[i], suffix);
    return library;
}

/* CUPTI 11 is named after its minor release, unlike its runtime. */
static void *open_beside_runtime(bool only_of_pip)
{
    struct loaded_file runtime = {.stem = RUNTIME_FILE};
    char *name;

    if (!dl_iterate_phdr(match_file, &runtime) || !(name = strrchr(runtime.path, '/')))
        return NULL;
    if (only_of_pip && !strstr(runtime.path, "-packages/"))
        return NULL;
    *name++ = '\0';
    return open_near(runtime.path, name + strlen(RUNTIME_FILE)) ?: open_near(runtime.path, "");
}

/* For a program that has the runtime linked in, as nvcc does by default. */
static void *open_of_toolkit(void)
{
    static const char *const suffixes[] = {"", ".13", ".12"};
    const char *root = getenv("CUDA_HOME") ?: getenv("CUDA_PATH");
    char folder[PATH_MAX];
    void *library = NULL;

    snprintf(folder, sizeof folder, "%s/lib64", root ?: "/usr/local/cuda");
    if (root)
        library = open_near(folder, "");
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes && !library; i++)
        library = open_in("", "", suffixes[i]);
    return library ?: open_near(folder, "");
}

/* A process can have only one, so one that is loaded comes before the user's choice. */
static void *open_library(void)
{
    const char *chosen = getenv("SITEPROF_CUPTI");
    void *library = open_loaded();

    if (library)
        return library;
    if (chosen && *chosen)
        return dlopen(chosen, RTLD_LAZY);
    /* A script may yet import PyTorch. The loader would give it ours for its own of the same
     * name, and the import fails if ours is older. */
    if (dlsym(RTLD_DEFAULT, "Py_IsInitialized"))
        return open_beside_runtime(true);
    return open_beside_runtime(false) ?: open_of_toolkit();
}

bool cupti_load(void)
{
    void *library = open_library();
    bool whole = library;

#define FIND(name, ...) whole = whole && (cupti.name = dlsym(library, "cupti" #name));
    TRACER_FUNCTIONS(FIND)
#undef FIND
    cupti.ActivityFlushPeriod = whole ? dlsym(library, "cuptiActivityFlushPeriod") : NULL;
    dlerror();
    return whole;
}

/* A library that was opened with RTLD_LOCAL has its CUPTI where RTLD_NEXT does not look. */
void *cupti_find_for(const void *caller, const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    void *library;
    Dl_info file;

    if (!function && dladdr(caller, &file)
        && (library = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD)))
        function = dlsym(library, name);
    if (!function && (library = open_loaded()))
        function = dlsym(library, name);
    dlerror();
    return function;
}
