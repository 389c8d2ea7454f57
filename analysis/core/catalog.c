#include "analysis/core/catalog.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arena.h"
#include "common/base/limits.h"
#include "common/base/prefix.h"
#include "common/base/text.h"

#define FIRST_FUNCTIONS 64

/* Jansson's objects serve as hash tables. They are seeded, so names cannot be made to collide. */
struct catalog {
    const struct rules *rules;
    json_t *texts;           /* the keys are the copies */
    json_t *libraries;       /* library -> name -> number */
    json_t *static_programs; /* by their keys */
    struct known_function *functions;
    size_t count;
    size_t capacity;
    struct arena arena; /* also keeps the lists that were outgrown, which may still be read */
    bool failed;
};

static int append(struct catalog *catalog, struct known_function function)
{
    if (catalog->count == catalog->capacity) {
        size_t capacity = 2 * catalog->capacity + FIRST_FUNCTIONS;
        struct known_function *grown = arena_array(&catalog->arena, capacity, sizeof *grown);

        if (!grown)
            return -1;
        if (catalog->functions)
            memcpy(grown, catalog->functions, catalog->count * sizeof *grown);
        catalog->functions = grown;
        catalog->capacity = capacity;
    }
    catalog->functions[catalog->count++] = function;
    return 0;
}

struct catalog *catalog_create(const struct rules *rules)
{
    static const char *const unplaced_names[] = {
        [FUNCTION_UNPLACED_CPU] = NAME_UNPLACED_CPU,
        [FUNCTION_UNPLACED_BLOCKED] = NAME_UNPLACED_BLOCKED,
        [FUNCTION_UNPLACED_OFF_CPU] = NAME_UNPLACED_OFF_CPU,
    };
    struct catalog *catalog = calloc(1, sizeof *catalog);

    if (!catalog)
        return NULL;
    catalog->rules = rules;
    catalog->texts = json_object();
    catalog->libraries = json_object();
    catalog->failed = !catalog->texts || !catalog->libraries;
    for (size_t i = 0; i < sizeof unplaced_names / sizeof *unplaced_names; i++) {
        struct known_function unplaced = {unplaced_names[i], "", .group = GROUP_ETC};

        catalog->failed |= append(catalog, unplaced) < 0;
    }
    if (!catalog->failed)
        return catalog;
    catalog_destroy(catalog);
    return NULL;
}

void catalog_destroy(struct catalog *catalog)
{
    if (!catalog)
        return;
    json_decref(catalog->texts);
    json_decref(catalog->libraries);
    json_decref(catalog->static_programs);
    arena_release(&catalog->arena);
    free(catalog);
}

const char *catalog_text(struct catalog *catalog, const char *text)
{
    void *entry = json_object_iter_at(catalog->texts, text);

    if (!entry && json_object_set_new_nocheck(catalog->texts, text, json_null()) == 0)
        entry = json_object_iter_at(catalog->texts, text);
    catalog->failed |= !entry;
    return entry ? json_object_iter_key(entry) : "";
}

static bool is_matrix_routine(const char *name)
{
    return fnmatch("[sdcz]@(gemm|symm|hemm|trmm|trsm|syrk|herk|syr2k|her2k)?(_)", name,
                   FNM_EXTMATCH)
           == 0;
}

/* By any of glibc's names for it. */
static bool is_file_call(const char *name)
{
    return fnmatch("*(_|GI_|libc_)@(?(p)read|?(p)write|open|close|?(l)lseek|ftruncate|fsync)*",
                   name, FNM_EXTMATCH)
           == 0;
}

void catalog_note_static(struct catalog *catalog, const char *program)
{
    catalog->static_programs = catalog->static_programs ?: json_object();
    catalog->failed |=
        json_object_set_new_nocheck(catalog->static_programs, program, json_true()) < 0;
}

static enum group find_group(const struct catalog *catalog, const char *name, const char *library)
{
    enum group group = rules_function_group(catalog->rules, name, library);

    if (group != GROUP_USER || !json_object_get(catalog->static_programs, library))
        return group;
    return rules_function_group(catalog->rules, name, "libc-static");
}

static struct known_function classify(struct catalog *catalog, const char *name,
                                      const char *library)
{
    enum group group = find_group(catalog, name, library);
    enum group library_group = rules_library_group(catalog->rules, library);

    return (struct known_function){
        .name = catalog_text(catalog, name),
        .library = catalog_text(catalog, library),
        .group = group,
        .library_group = library_group,
        .service = rules_service(catalog->rules, name, library),
        /* The frames by which a runtime reaches the program are many, and say nothing. */
        .startup =
            rules_is_startup(catalog->rules, name) || rules_is_runtime(catalog->rules, library),
        .mpi_call = (group == GROUP_MPI || group == GROUP_IO) && text_starts_with(name, "MPI_"),
        .sleeps = fnmatch("@(*sleep*|pause|wait[34]|wait|waitpid|waitid|system|pclose)", name,
                          FNM_EXTMATCH)
                  == 0,
        .locks = fnmatch("*pthread_@(cond|mutex)_*", name, FNM_EXTMATCH) == 0,
        .in_executable = *library && !strstr(library, ".so"),
        .matrix_routine = is_matrix_routine(name),
        .formatting = rules_is_formatting(catalog->rules, name, library),
        .file_call = group == GROUP_IO && library_group == GROUP_ETC && is_file_call(name),
        .ours = catalog_is_sampler(library),
    };
}

/* NULL for lack of memory, which Jansson's functions take as a failure in turn. */
static json_t *numbers_in_library(struct catalog *catalog, const char *library)
{
    if (!json_object_get(catalog->libraries, library))
        json_object_set_new_nocheck(catalog->libraries, library, json_object());
    return json_object_get(catalog->libraries, library);
}

uint32_t catalog_add_function(struct catalog *catalog, const char *name, const char *library)
{
    json_t *numbers = numbers_in_library(catalog, library);
    const json_t *known = json_object_get(numbers, name);
    uint32_t number = catalog_function_count(catalog);
    const char *shown;
    struct known_function function;

    if (known)
        return json_integer_value(known);
    shown = rules_shown_name(catalog->rules, name);
    known = json_object_get(numbers, shown);
    if (known)
        number = json_integer_value(known);
    function = classify(catalog, shown, library);
    if ((known || append(catalog, function) == 0)
        && json_object_set_new_nocheck(numbers, shown, json_integer(number)) == 0
        && json_object_set_new_nocheck(numbers, name, json_integer(number)) == 0)
        return number;
    catalog->failed = true;
    return FUNCTION_UNPLACED_CPU;
}

static enum service service_of_row(const char *name)
{
    if (strcmp(name, NAME_GARBAGE) == 0)
        return SERVICE_GARBAGE;
    return strcmp(name, NAME_COMPILER) == 0 ? SERVICE_COMPILER : SERVICE_NONE;
}

uint32_t catalog_add_source(struct catalog *catalog, const char *name, const char *library,
                            enum group usual)
{
    json_t *numbers = numbers_in_library(catalog, library);
    const json_t *known = json_object_get(numbers, name);
    uint32_t number = catalog_function_count(catalog);
    struct known_function function;

    if (known)
        return json_integer_value(known);
    function = (struct known_function){
        .name = catalog_text(catalog, name),
        .library = catalog_text(catalog, library),
        .group = rules_package_group(catalog->rules, library, usual),
        .service = service_of_row(name),
        .locks = strcmp(name, NAME_GIL) == 0,
    };
    function.library_group = function.group;
    function.origin = function.group == GROUP_USER ? ORIGIN_SCRIPT : ORIGIN_INSTALLED;
    if (append(catalog, function) == 0
        && json_object_set_new_nocheck(numbers, name, json_integer(number)) == 0)
        return number;
    catalog->failed = true;
    return FUNCTION_UNPLACED_CPU;
}

uint32_t catalog_add_wait(struct catalog *catalog, uint32_t function, const char *channel)
{
    struct known_function call = catalog->functions[function];
    char name[LIMIT_TEXT_BYTES + 1];
    uint32_t number;

    snprintf(name, sizeof name, "%s %s", call.name, channel);
    text_make_printable(name, LIMIT_TEXT_BYTES);
    number = catalog_add_function(catalog, name, call.library);
    catalog->functions[number].group = GROUP_ETC;
    return number;
}

bool catalog_failed(const struct catalog *catalog)
{
    return catalog->failed;
}

const struct known_function *catalog_functions(const struct catalog *catalog)
{
    return catalog->functions;
}

size_t catalog_function_count(const struct catalog *catalog)
{
    return catalog->count;
}

bool catalog_is_unnamed_generated(const char *name)
{
    return text_is_one_of(name, NAME_NO_FILE "|(Java interpreter)|(V8 builtins)");
}

bool catalog_is_sampler(const char *library)
{
    return strcmp(library, text_file_name(PREFIX_SAMPLER)) == 0
           || text_starts_with(library, "libsiteprof-");
}
