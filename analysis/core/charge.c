#include "analysis/core/charge.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge_runtimes.h"
#include "analysis/core/charge_sources.h"
#include "analysis/core/fortran_io.h"
#include "common/base/text.h"
#include "common/format/marks.h"

/* An interpreter stands for the script that it runs, so the calls it makes are the program's. */
static bool is_program(enum group group)
{
    return group == GROUP_USER || group == GROUP_PYTHON;
}

/* A language's runtime uses no libraries of its own accord: what it calls, it was handed. */
static bool is_runtime(enum group group)
{
    return group == GROUP_ETC || group == GROUP_OMP;
}

/* A library that no rule names may be the program's, or one that MPI or HDF5 uses inside. It is
 * the program's if this stack has been through it on the way to the library call. */
static bool calls_back(const struct charge_tree *tree, uint32_t library_call,
                       const struct known_function *inner)
{
    const struct known_function *outer = tree_function(tree, library_call);

    if (!is_program(inner->group))
        return false;
    if (is_runtime(outer->group))
        return true;
    /* In a statically linked library the inner frames only look like the program's. */
    if (inner->library == outer->library)
        return false;
    if (inner->in_executable)
        return true;
    for (uint32_t call = tree->calls[library_call].caller; call; call = tree->calls[call].caller) {
        if (tree_function(tree, call)->library == inner->library)
            return true;
    }
    return false;
}

/* Waiting in MPI must count as MPI even under PETSc or ScaLAPACK, or it would hide imbalance.
 * Likewise compression is never the file system's time, nor the other way round. */
static bool takes_over(const struct known_function *outer, const struct known_function *inner)
{
    if (inner->mpi_call)
        return !outer->mpi_call && outer->group != GROUP_IO;
    if (inner->group == GROUP_COMPRESS)
        return outer->group != GROUP_COMPRESS && outer->group != GROUP_MPI
               && inner->library != outer->library;
    if (inner->file_call)
        return outer->group == GROUP_COMPRESS || fortran_is_formatted(outer);
    return is_runtime(outer->group) && !is_runtime(inner->library_group)
           && inner->library != outer->library;
}

static void charge_call(const struct charge_tree *tree, uint32_t number, uint32_t parent)
{
    FunctionKind kind = tree_profiled(tree, number)->kind;
    struct charged_call *call = &tree->calls[number];
    uint32_t outer_call = tree->calls[parent].charged;
    const struct known_function *outer = tree_function(tree, outer_call);
    const struct known_function *inner = tree_function(tree, number);

    call->charged = outer_call;
    if (kind == FUNCTION_KIND__CUT || inner->ours)
        return;
    /* Nameless code that a call has jumped to is the rest of that call. */
    if (kind == FUNCTION_KIND__UNNAMED && parent && tree_profiled(tree, parent)->restored)
        return;
    if (!outer_call || tree->calls[outer_call].preamble) {
        call->charged = number;
        /* A stripped libc has no names for most of the frames that lead to main(), nor a
         * stripped BLAS for those that lead from its threads' start to a kernel. */
        call->preamble = inner->startup
                         || (kind != FUNCTION_KIND__NAMED
                             && (inner->group == GROUP_ETC || inner->group == GROUP_BLAS));
    } else if (is_program(outer->group) || calls_back(tree, outer_call, inner)) {
        call->charged = number;
        call->caller = outer_call;
    } else if (takes_over(outer, inner)) {
        call->charged = number;
        /* A nameless frame of MPI's Fortran binding is no caller worth showing. */
        call->caller = outer->group == GROUP_MPI ? tree->calls[outer_call].caller : outer_call;
    }
}

/* A wait on a pipe, a socket or a terminal takes the place of the call that was made, unless that
 * is a library's for files, which may reach its server so. */
static void charge_channel(struct charge_tree *tree, struct catalog *catalog, uint32_t number,
                           uint32_t parent)
{
    struct charged_call *call = &tree->calls[number];
    const struct charged_call *outer = &tree->calls[tree->calls[parent].charged];
    const struct known_function *made = &tree->functions[outer->function];

    call->charged = outer->charged;
    if (made->group != GROUP_IO || made->library_group == GROUP_IO || made->mpi_call)
        return;
    call->function = catalog_add_wait(catalog, outer->function, tree_function(tree, number)->name);
    call->charged = number;
    call->caller = outer->caller;
    tree->functions = catalog_functions(catalog);
}

/* In a stripped program a region is known only by OpenMP's runtime calling it. */
static void inherit_marks(const struct charge_tree *tree, uint32_t number, uint32_t parent)
{
    const ProfileFunction *function = tree_profiled(tree, number);
    struct charged_call *call = &tree->calls[number];
    const struct known_function *inner = tree_function(tree, number);
    bool is_region =
        function->openmp_region
        || (tree_function(tree, parent)->group == GROUP_OMP && !is_runtime(inner->library_group)
            && inner->group != GROUP_OMP && !inner->ours);

    call->cut = tree->calls[parent].cut || function->kind == FUNCTION_KIND__CUT;
    call->openmp_region = tree->calls[parent].openmp_region ?: is_region ? call->function : 0;
    call->under_matrix_routine = tree->calls[parent].under_matrix_routine || inner->matrix_routine;
    call->formatting =
        inner->formatting
        || (tree->calls[parent].formatting && !inner->file_call && call->charged != number);
}

static bool is_nameless_region(const ProfileFunction *function)
{
    return text_starts_with(function->name, ".omp_outlined");
}

/* clang before 17 numbers its regions, so they take the name of the function that starts them. A
 * worker's stack does not have that function. */
static void name_regions(const NodeProfile *profile, uint32_t *numbers)
{
    for (size_t i = 0; i < profile->n_call_parent; i++) {
        const ProfileFunction *region = profile->functions[profile->call_function[i]];
        uint32_t outer = is_nameless_region(region) ? profile->call_parent[i] : 0;

        while (outer
               && profile->functions[profile->call_function[outer - 1]]->module != region->module)
            outer = profile->call_parent[outer - 1];
        if (outer)
            numbers[profile->call_function[i]] = numbers[profile->call_function[outer - 1]];
    }
}

static uint32_t add_function(const NodeProfile *profile, size_t index, struct catalog *catalog)
{
    const ProfileFunction *function = profile->functions[index];
    const char *path = function->module ? profile->modules[function->module - 1]->path : "";

    if (function->source)
        return sources_add_function(catalog, function);
    if (strcmp(function->name, NAME_PATCHING) == 0)
        return catalog_add_function(catalog, NAME_STARTUP, "");
    return catalog_add_function(catalog, function->name, text_file_name(path));
}

static void note_static_programs(const NodeProfile *profile, struct catalog *catalog)
{
    for (size_t i = 0; i < profile->n_functions; i++) {
        const ProfileFunction *function = profile->functions[i];
        const char *file;

        if (!function->module || !text_starts_with(function->name, "__libc_start_"))
            continue;
        file = text_file_name(profile->modules[function->module - 1]->path);
        if (!strstr(file, ".so"))
            catalog_note_static(catalog, file);
    }
}

/* Each call's function, by call number. The caller frees them. NULL for lack of memory. */
static uint32_t *list_functions(const NodeProfile *profile, struct catalog *catalog)
{
    uint32_t *numbers = calloc(profile->n_functions + 1, sizeof *numbers);
    uint32_t *by_call = calloc(profile->n_call_parent + 1, sizeof *by_call);

    if (!numbers || !by_call) {
        free(numbers);
        free(by_call);
        return NULL;
    }
    note_static_programs(profile, catalog);
    for (size_t i = 0; i < profile->n_functions; i++)
        numbers[i] = add_function(profile, i, catalog);
    name_regions(profile, numbers);
    for (size_t i = 0; i < profile->n_call_parent; i++)
        by_call[i + 1] = numbers[profile->call_function[i]];
    free(numbers);
    return by_call;
}

static bool is_reentry(const struct charged_call *calls, uint32_t call)
{
    uint32_t outer = calls[call].caller;

    while (outer && calls[outer].function != calls[call].function)
        outer = calls[outer].caller;
    return outer != 0;
}

struct charged_call *charge_calls(const NodeProfile *profile, struct catalog *catalog)
{
    uint32_t *functions = list_functions(profile, catalog);
    struct charge_tree tree = {profile,
                               .calls = calloc(profile->n_call_parent + 1, sizeof *tree.calls)};

    if (!functions || !tree.calls || fortran_name_formatted(profile, catalog, functions) < 0) {
        free(functions);
        free(tree.calls);
        return NULL;
    }
    tree.functions = catalog_functions(catalog);
    tree.has_sources = profile_has_sources(profile);
    for (size_t i = 0; i < profile->n_call_parent; i++) {
        tree.calls[i + 1].function = functions[i + 1];
        tree.calls[i + 1].script = tree.calls[profile->call_parent[i]].script;
        tree.calls[i + 1].own = tree.calls[profile->call_parent[i]].own;
        tree.calls[i + 1].importing = tree.calls[profile->call_parent[i]].importing;
        if (tree_profiled(&tree, i + 1)->kind == FUNCTION_KIND__CHANNEL)
            charge_channel(&tree, catalog, i + 1, profile->call_parent[i]);
        else if (!runtimes_charge_call(&tree, catalog, i + 1, profile->call_parent[i])
                 && !sources_charge_call(&tree, catalog, i + 1, profile->call_parent[i]))
            charge_call(&tree, i + 1, profile->call_parent[i]);
        inherit_marks(&tree, i + 1, profile->call_parent[i]);
    }
    for (uint32_t call = 1; call <= profile->n_call_parent; call++)
        tree.calls[call].reentry = is_reentry(tree.calls, call);
    free(functions);
    return tree.calls;
}
