#include "sampler/full/mpi_symbol.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>

#include "sampler/preload/next.h"

#define PATH_BYTES 1024

static const struct link_map *object_of(const void *address)
{
    struct link_map *map = NULL;
    Dl_info info;

    return dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

/* A wrapper interposed before ours has had the call already. */
static bool is_behind_us(const struct link_map *object)
{
    for (const struct link_map *map = object_of((const void *)is_behind_us); map;
         map = map->l_prev) {
        if (map == object)
            return false;
    }
    return true;
}

static void *find_in_scope_of(const char *path, const char *name)
{
    void *scope = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = scope ? dlsym(scope, name) : NULL;
    const struct link_map *owner = symbol ? object_of(symbol) : NULL;
    /* The owner is held open for good, because its address is remembered. */
    bool usable = owner && is_behind_us(owner) && dlopen(owner->l_name, RTLD_LAZY | RTLD_NOLOAD);

    if (scope)
        next()->dlclose(scope);
    return usable ? symbol : NULL;
}

struct nth_object {
    unsigned left;
    char path[PATH_BYTES];
};

static int copy_nth_path(struct dl_phdr_info *info, size_t size, void *context)
{
    struct nth_object *nth = context;

    (void)size;
    if (nth->left-- > 0)
        return 0;
    if (strlen(info->dlpi_name) < sizeof nth->path)
        stpcpy(nth->path, info->dlpi_name);
    return 1;
}

/* For a caller that jumped here, or that is itself a wrapper and links no MPI. The loader may not
 * be called from within its own iteration. */
__attribute__((noinline)) static void *find_anywhere(const char *name)
{
    for (unsigned number = 0;; number++) {
        struct nth_object nth = {.left = number};
        void *symbol;

        if (!dl_iterate_phdr(copy_nth_path, &nth))
            return NULL;
        if ((symbol = find_in_scope_of(nth.path, name)))
            return symbol;
    }
}

static void *find_near(const char *name, const void *caller)
{
    const struct link_map *object = object_of(caller);

    return object ? find_in_scope_of(object->l_name, name) : NULL;
}

/* A caller that has an MPI of its own must not be handed a part of another. */
static void *find_locally(const char *name, const void *caller)
{
    void *symbol = find_near(name, caller);

    return symbol || find_near("MPI_Comm_rank", caller) ? symbol : find_anywhere(name);
}

void *mpi_find_symbol(const char *name, const void *caller)
{
    return dlsym(RTLD_NEXT, name) ?: find_locally(name, caller);
}
