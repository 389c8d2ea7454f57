#include "sampler/full/mpi_symbol.h"

#include <dlfcn.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/full/loaded.h"
#include "sampler/preload/dynamic.h"
#include "sampler/unwind/object.h"

void mpi_wrapper_name(unsigned wrapper, char name[MPI_NAME_BYTES])
{
    char *end = stpcpy(name, wrapper & SPELLED_PMPI ? "PMPI_" : "MPI_");

    stpcpy(stpcpy(end, mpi_calls[wrapper / SPELLINGS].name), wrapper & SPELLED_WIDE ? "_c" : "");
}

unsigned mpi_wrapper_named(const char *name)
{
    unsigned spelling = name[0] == 'P' ? SPELLED_PMPI : 0;

    name += spelling == SPELLED_PMPI;
    if (name[0] != 'M' || !text_starts_with(name, "MPI_"))
        return MPI_NO_WRAPPER;
    name += strlen("MPI_");
    for (enum mpi_call call = 0; call < CALL_COUNT; call++) {
        const char *rest;

        if (name[0] != mpi_calls[call].name[0] || !text_starts_with(name, mpi_calls[call].name))
            continue;
        rest = name + strlen(mpi_calls[call].name);
        if (!*rest || strcmp(rest, "_c") == 0)
            return mpi_wrapper_number(call, spelling | (*rest ? SPELLED_WIDE : 0));
    }
    return MPI_NO_WRAPPER;
}

/* A wrapper interposed before ours has had the call already. */
static void *if_behind_us(void *symbol)
{
    const struct link_map *owner = symbol ? loaded_file_of(symbol) : NULL;

    for (const struct link_map *map = object_own_map(); owner && map; map = map->l_prev) {
        if (map == owner)
            return NULL;
    }
    return symbol;
}

struct scope {
    const void *caller;
    unsigned number;
    bool found;
    char path[LOADED_PATH_BYTES];
};

static void copy_path_of_root(const struct link_map *first, void *context)
{
    struct scope *scope = context;
    const struct link_map *map = loaded_file_of(scope->caller);

    (void)first;
    if (map)
        loaded_copy_path(loaded_root_of(map), scope->path);
}

static void copy_path_by_number(const struct link_map *map, void *context)
{
    struct scope *scope = context;

    for (unsigned i = 0; map && i < scope->number; i++)
        map = map->l_next;
    scope->found = map != NULL;
    if (map)
        loaded_copy_path(map, scope->path);
}

void *mpi_find_near(const char *name, const void *caller)
{
    struct scope scope = {.caller = caller};

    loaded_visit(copy_path_of_root, &scope);
    return if_behind_us(loaded_find_in_scope(scope.path, name));
}

/* For a caller that is itself a wrapper, and links no MPI. */
__attribute__((noinline)) static void *find_anywhere(const char *name)
{
    for (struct scope scope = {.found = true}; scope.found; scope.number++) {
        void *symbol;

        loaded_visit(copy_path_by_number, &scope);
        symbol = if_behind_us(loaded_find_in_scope(scope.path, name));
        if (symbol)
            return symbol;
    }
    return NULL;
}

/* A caller that has an MPI of its own must not be handed a part of another. */
void *mpi_find_symbol(const char *name, const void *caller)
{
    void *symbol = dlsym(RTLD_NEXT, name) ?: mpi_find_near(name, caller);

    return symbol || mpi_find_near("MPI_Comm_rank", caller) ? symbol : find_anywhere(name);
}

void *mpi_find_beside(const char *name, const void *function)
{
    const struct link_map *map = loaded_file_of(function);
    struct dynamic dynamic = map ? dynamic_read(map) : (struct dynamic){0};

    return dynamic_find_function(&dynamic, name);
}

static bool reaches_for_mpi(const struct dynamic *dynamic, struct relocations relocations)
{
    for (size_t i = 0; i < relocations.count; i++) {
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(relocations.first[i].r_info)];
        const char *name = dynamic->strings + symbol->st_name;

        if (symbol->st_shndx == SHN_UNDEF
            && (text_starts_with(name, "PMPI_") || strcmp(name, "dlsym") == 0))
            return true;
    }
    return false;
}

enum mpi_provider mpi_provider_of(const void *function)
{
    const struct link_map *map = loaded_file_of(function);
    struct dynamic dynamic = map ? dynamic_read(map) : (struct dynamic){0};

    if (dynamic_find_function(&dynamic, MPI_IDENTIFYING_CALL))
        return PROVIDER_MPI;
    if (reaches_for_mpi(&dynamic, dynamic.of_calls) || reaches_for_mpi(&dynamic, dynamic.of_data))
        return PROVIDER_TOOL;
    return PROVIDER_STUBS;
}
