/* Under mpi4py, and in any plug-in, MPI is outside the global scope and RTLD_NEXT finds nothing.
 * Two plug-ins may even have different libraries, so such links are kept for each place of call. */
#include "sampler/full/mpi_link.h"

#include <string.h>

#include "sampler/arch/machine.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_abi.h"
#include "sampler/full/mpi_symbol.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"

#define SITES 4096
#define TRIES_MAX 32
#define NAME_BYTES 48

_Atomic uint64_t mpi_global_links[CALL_COUNT][SPELLINGS];

LARGE_VARIABLE static struct site {
    _Atomic uint64_t key;
    _Atomic uint64_t link;
} sites[SITES];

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
