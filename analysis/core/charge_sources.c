#include "analysis/core/charge_sources.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/python_path.h"
#include "common/base/text.h"

#define IMPORTS_LIBRARY "importlib"
#define INTERPRETER_LIBRARY "python"
#define COMPILED_SUFFIX " (compiled code)"

/* Made by the user's own code, these are no part of its work. */
#define WAITS "*@(select|poll|epoll_*wait|sem_*wait|recv|accept|connect)*"

/* One call on its way to being charged. */
struct charging {
    struct charge_tree *tree;
    struct catalog *catalog;
    uint32_t number;
    uint32_t parent;
    uint32_t outer; /* the call that is charged with the parent's time */
    struct charged_call *call;
};

static bool is_python(const ProfileSource *source)
{
    return strcmp(source->language, "Python") == 0;
}

uint32_t sources_add_function(struct catalog *catalog, const ProfileFunction *function)
{
    const ProfileSource *source = function->source;
    enum group group = is_python(source) ? GROUP_PYTHON : GROUP_ETC;

    if (source->role == PROFILE_SOURCE__ROLE__OWN
        || source->role == PROFILE_SOURCE__ROLE__GENERATED)
        group = GROUP_USER;
    return catalog_add_source(catalog, function->name, source->library, group);
}

static const char *path_of(const struct charge_tree *tree, uint32_t call)
{
    uint32_t module = tree_profiled(tree, call)->module;

    return module ? tree->profile->modules[module - 1]->path : "";
}

/* The interpreter's own code: its file, the modules that come with it, and what of it is linked
 * into a program that embeds it. */
static bool runs_interpreter(const struct charge_tree *tree, uint32_t call)
{
    const struct known_function *function = tree_function(tree, call);
    const char *within;
    enum python_place place = python_place_of(path_of(tree, call), &within);

    if (function->origin != ORIGIN_NATIVE || place == PYTHON_PACKAGE)
        return false;
    return function->library_group == GROUP_PYTHON || place == PYTHON_STANDARD
           || text_starts_with(function->name, "Py") || text_starts_with(function->name, "_Py");
}

/* Whether the call stands for native code, as a package's. */
static bool is_compiled(const struct charge_tree *tree, uint32_t call)
{
    return call && call == tree->calls[call].script && !tree_profiled(tree, call)->source;
}

/* The nearest charged call that is worth showing as a caller. */
static uint32_t find_caller(const struct charging *at)
{
    const struct charge_tree *tree = at->tree;
    uint32_t call = at->outer;

    while (call && (is_compiled(tree, call) || runs_interpreter(tree, call)))
        call = tree->calls[call].caller;
    return tree->calls[call].preamble ? 0 : call;
}

static void charge_itself(const struct charging *at)
{
    at->call->charged = at->number;
    at->call->caller = find_caller(at);
}

static void charge_as(const struct charging *at, const char *name, const char *library,
                      enum group group)
{
    at->call->function = catalog_add_source(at->catalog, name, library, group);
    at->tree->functions = catalog_functions(at->catalog);
    charge_itself(at);
}

static bool has_been_in(const struct charging *at, const char *library)
{
    for (uint32_t call = at->outer; call; call = at->tree->calls[call].caller) {
        if (tree_function(at->tree, call)->library == library)
            return true;
    }
    return false;
}

/* Generated code that a package calls is the package's, unless the user's program is such code. */
static void charge_own(const struct charging *at, const ProfileSource *source)
{
    uint32_t script = at->call->script;

    if (source->role == PROFILE_SOURCE__ROLE__GENERATED && script && script != at->call->own
        && !at->tree->calls[script].preamble
        && !has_been_in(at, tree_function(at->tree, at->number)->library))
        return;
    charge_itself(at);
    at->call->script = at->call->own = at->number;
}

/* A wrapper or a dispatcher stands in until the function of its package that it leads to. */
static bool stands_in(const struct charging *at)
{
    const struct charge_tree *tree = at->tree;
    uint32_t script = at->call->script;

    return at->outer == script
           && tree_function(tree, script)->library == tree_function(tree, at->number)->library
           && (is_compiled(tree, script) || tree_profiled(tree, script)->source->internal);
}

/* Where no code of the user's has been passed, the packages are the program. */
static void charge_installed(const struct charging *at, const ProfileSource *source)
{
    const struct charged_call *script = &at->tree->calls[at->call->script];

    if (!at->call->own) {
        charge_itself(at);
        at->call->preamble = source->role == PROFILE_SOURCE__ROLE__STANDARD && !at->call->caller;
    } else if (tree_function(at->tree, at->outer)->group == GROUP_USER) {
        charge_itself(at);
    } else if (stands_in(at)) {
        at->call->charged = at->number;
        at->call->caller = script->caller;
    } else {
        return;
    }
    at->call->script = at->number;
}

static void charge_source(const struct charging *at, const ProfileSource *source)
{
    if (source->role == PROFILE_SOURCE__ROLE__STARTUP) {
        at->call->charged = at->call->script = at->number;
        at->call->own = 0;
        at->call->preamble = true;
    } else if (tree_function(at->tree, at->number)->origin == ORIGIN_SCRIPT) {
        charge_own(at, source);
    } else if (at->call->importing) {
        return;
    } else if (source->role == PROFILE_SOURCE__ROLE__IMPORTER) {
        charge_as(at, NAME_IMPORTS, IMPORTS_LIBRARY, GROUP_PYTHON);
        at->call->script = at->number;
    } else {
        charge_installed(at, source);
    }
}

/* What a script's time is told apart by. Memory, mathematics and the rest of libc are only the
 * means by which the interpreter or a package does its work. */
static bool keeps_its_row(const struct charging *at, const struct known_function *function)
{
    enum group group = function->group;

    if (group == GROUP_ETC)
        return function->sleeps
               || (at->call->script == at->call->own
                   && fnmatch(WAITS, function->name, FNM_EXTMATCH) == 0);
    return group != GROUP_USER && group != GROUP_PYTHON && group != GROUP_HEAP
           && group != GROUP_MATH;
}

/* CPython's other locks are semaphores. */
static bool waits_for_gil(const struct charging *at)
{
    const struct known_function *function = tree_function(at->tree, at->number);

    return strstr(function->name, "pthread_cond_") && strstr(function->name, "wait")
           && at->tree->calls[at->parent].interpreting;
}

static bool is_gil(const struct known_function *function)
{
    return function->locks && function->origin != ORIGIN_NATIVE;
}

static void charge_compiled(const struct charging *at, const char *within)
{
    char package[LIMIT_TEXT_BYTES + 1];
    char name[sizeof package + sizeof COMPILED_SUFFIX];

    snprintf(package, sizeof package, "%.*s", (int)strcspn(within, "/."), within);
    snprintf(name, sizeof name, "%s" COMPILED_SUFFIX, package);
    charge_as(at, name, package, GROUP_PYTHON);
    at->call->script = at->number;
}

/* Native code that is no known library's, and not the interpreter's. */
static bool charge_unknown(const struct charging *at)
{
    const struct known_function *outer = tree_function(at->tree, at->outer);
    const char *within;
    bool is_package = python_place_of(path_of(at->tree, at->number), &within) == PYTHON_PACKAGE;

    if (at->call->script != at->call->own) {
        /* A runtime hands back the package's own work. */
        if (outer->group == GROUP_OMP)
            at->call->charged = at->call->script;
        return true;
    }
    if (!is_package || outer->group != GROUP_USER)
        return is_package;
    charge_compiled(at, within);
    return true;
}

static bool charge_native(const struct charging *at)
{
    const struct known_function *inner = tree_function(at->tree, at->number);

    at->call->interpreting = runs_interpreter(at->tree, at->number);
    if (inner->ours || at->call->interpreting || is_gil(tree_function(at->tree, at->outer)))
        return true;
    if (inner->group == GROUP_USER || inner->group == GROUP_PYTHON)
        return charge_unknown(at);
    if (at->outer != at->call->script)
        return false;
    if (waits_for_gil(at))
        charge_as(at, NAME_GIL, INTERPRETER_LIBRARY, GROUP_PYTHON);
    else if (at->call->importing && inner->group == GROUP_IO)
        charge_as(at, NAME_IMPORTS_IO, IMPORTS_LIBRARY, GROUP_IO);
    else if (at->call->importing ? inner->mpi_call : keeps_its_row(at, inner))
        charge_itself(at);
    return true;
}

/* Older profiles show the interpreter's functions, as they must for the rest of its work. */
static bool charge_start_or_exit(const struct charging *at)
{
    const char *name = tree_function(at->tree, at->number)->name;

    if (!at->tree->has_sources
        || !text_is_one_of(name, "Py_InitializeFromConfig|Py_FinalizeEx|_Py_Finalize"))
        return false;
    charge_as(at, NAME_START_AND_EXIT, INTERPRETER_LIBRARY, GROUP_PYTHON);
    at->call->script = at->number;
    return true;
}

bool profile_has_sources(const NodeProfile *profile)
{
    for (size_t i = 0; i < profile->n_functions; i++) {
        if (profile->functions[i]->source)
            return true;
    }
    return false;
}

bool sources_charge_call(struct charge_tree *tree, struct catalog *catalog, uint32_t number,
                         uint32_t parent)
{
    struct charging at = {
        tree, catalog, number, parent, tree->calls[parent].charged, &tree->calls[number]};
    const ProfileSource *source = tree_profiled(tree, number)->source;

    at.call->charged = at.outer;
    if (!source)
        return at.call->script ? charge_native(&at) : charge_start_or_exit(&at);
    charge_source(&at, source);
    if (at.call->script == number)
        at.call->importing = source->role == PROFILE_SOURCE__ROLE__IMPORTER;
    return true;
}
