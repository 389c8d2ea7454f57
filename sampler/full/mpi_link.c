/* Under mpi4py, and in any plug-in, MPI is outside the global scope and RTLD_NEXT finds nothing.
 * Two plug-ins may even have different libraries, so such links are kept for each place of call. */
#include "sampler/full/mpi_link.h"

#include <link.h>
#include <string.h>

#include "sampler/arch/machine.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_abi.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"

#define SITES 4096
#define TRIES_MAX 32
#define NAME_BYTES 48
#define PATH_BYTES 1024

_Atomic uint64_t mpi_global_links[CALL_COUNT][SPELLINGS];

LARGE_VARIABLE static struct site {
    _Atomic uint64_t key;
    _Atomic uint64_t link;
} sites[SITES];

static const struct link_map *object_of(const void *address)
{
    struct link_map *map = NULL;
    Dl_info info;

    return dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

/* A wrapper interposed before ours has had the call already. */
static bool is_behind_us(const struct link_map *object)
{
    for (const struct link_map *map = object_of(sites); map; map = map->l_prev) {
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

static void spell(char name[NAME_BYTES], enum mpi_call call, unsigned spelling)
{
    char *end = stpcpy(name, spelling & SPELLED_PMPI ? "PMPI_" : "MPI_");

    stpcpy(stpcpy(end, mpi_calls[call].name), spelling & SPELLED_WIDE ? "_c" : "");
}

static uint64_t find_link(enum mpi_call call, unsigned spelling, const void *caller, bool *global)
{
    uint64_t marks = LINK_KNOWN;
    char name[NAME_BYTES];
    void *function;

    spell(name, call, spelling);
    function = mpi_find_symbol(name, caller);
    /* A program that asks whether NAME_c exists has found ours. */
    if (!function && spelling & SPELLED_WIDE) {
        spell(name, call, spelling & ~SPELLED_WIDE);
        function = mpi_find_symbol(name, caller);
        marks |= LINK_NARROWED;
    }
    if (!function)
        return 0;
    *global = function == dlsym(RTLD_NEXT, name);
    return (uintptr_t)function | marks | (mpi_recognise(caller) ? LINK_COUNTED : 0);
}

/* Returns NULL if the table is too full. With `claim`, a free place is taken. */
static struct site *find_site(uint64_t key, bool claim)
{
    size_t start = key * 0x9e3779b97f4a7c15ULL >> 40;

    for (size_t i = 0; i < TRIES_MAX; i++) {
        struct site *site = &sites[(start + i) % SITES];
        uint64_t found = site->key;

        if (!found && (!claim || atomic_compare_exchange_strong(&site->key, &found, key)))
            return site;
        if (found == key)
            return site;
    }
    return NULL;
}

__attribute__((noinline)) static uint64_t learn_link(enum mpi_call call, unsigned spelling,
                                                     const void *caller, uint64_t key)
{
    struct aside aside = frames_step_aside();
    bool global = false;
    struct site *site;
    uint64_t link;

    process_start();
    link = find_link(call, spelling, caller, &global);
    if (global)
        mpi_global_links[call][spelling] = link;
    else if (link && (site = find_site(key, true)))
        site->link = link;
    /* The program must not find our failures there. */
    dlerror();
    frames_step_back(aside);
    return link;
}

uint64_t mpi_link_for_caller(enum mpi_call call, unsigned spelling, const void *caller)
{
    uint64_t key = (uint64_t)(call * SPELLINGS + spelling) << 52 ^ (uintptr_t)caller;
    const struct site *site = find_site(key, false);
    uint64_t link = site && site->key == key ? site->link : 0;

    return link ?: learn_link(call, spelling, caller, key);
}
