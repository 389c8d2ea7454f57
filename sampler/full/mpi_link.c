/* Under mpi4py, and in any plug-in, MPI is outside the global scope, and two plug-ins may have
 * different libraries. Such links are kept for each place of call. */
#include "sampler/full/mpi_link.h"

#include "sampler/arch/machine.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_references.h"
#include "sampler/full/trace_writer.h"
#include "sampler/preload/life.h"
#include "sampler/preload/next.h"

#define SITES 4096
#define TRIES_MAX 32

/* No MPI that we know has a communicator's handle below this. Stubs count from 0. */
#define SMALL_HANDLE 4096

_Atomic uint64_t mpi_global_links[CALL_COUNT][SPELLINGS];
static _Atomic bool has_global_links;

/* A site that two threads wrote at once, or in another era, fails its check. */
LARGE_VARIABLE static struct site {
    _Atomic uint64_t check;
    _Atomic uint64_t link;
    _Atomic uint64_t era;
} sites[SITES];

static _Atomic uint64_t era = 1;

void mpi_forget_links(bool global_too)
{
    era++;
    if (!global_too || !atomic_exchange(&has_global_links, false))
        return;
    for (unsigned wrapper = 0; wrapper < MPI_NO_WRAPPER; wrapper++)
        mpi_global_links[wrapper / SPELLINGS][wrapper % SPELLINGS] = 0;
}

static struct site *site_at(uint64_t key, size_t attempt)
{
    return &sites[((key * 0x9e3779b97f4a7c15ULL >> 40) + attempt) % SITES];
}

static uint64_t check_of(uint64_t key, uint64_t link, uint64_t of_era)
{
    return key ^ (link + of_era * 0xd6e8feb86659fd93ULL) * 0xff51afd7ed558ccdULL;
}

static void remember_site(uint64_t key, uint64_t link, uint64_t of_era)
{
    for (size_t i = 0; i < TRIES_MAX; i++) {
        struct site *site = site_at(key, i);

        if (atomic_exchange(&site->era, of_era) != of_era) {
            site->link = link;
            site->check = check_of(key, link, of_era);
            return;
        }
    }
}

struct question {
    enum mpi_call call;
    unsigned spelling;
    const mpi_word *arguments;
    const void *caller;
};

/* For a call that came by a jump or through a pointer. If both stubs and an MPI are in question,
 * which they can be only once for each library that is loaded, its communicator tells. */
static void *choose_for_stranger(const struct question *question, struct meanings meanings,
                                 void *near)
{
    unsigned place = mpi_calls[question->call].places[COMM];

    if (near) {
        meanings.stub_is_newer = mpi_provider_of(near) == PROVIDER_STUBS;
        *(meanings.stub_is_newer ? &meanings.stub : &meanings.mpi) = near;
    }
    if (!meanings.mpi || !meanings.stub)
        return meanings.mpi ?: meanings.stub;
    if (place > 0)
        meanings.stub_is_newer = (uint32_t)question->arguments[place - 1] < SMALL_HANDLE;
    return meanings.stub_is_newer ? meanings.stub : meanings.mpi;
}

enum reach {
    REACH_THIS_CALL,
    REACH_SITE,
    REACH_ALL,
};

static void *find_function(const struct question *question, enum reach *reach)
{
    unsigned wrapper = mpi_wrapper_number(question->call, question->spelling);
    char name[MPI_NAME_BYTES];
    struct meanings meanings;
    void *global;
    void *near;
    void *chosen;

    mpi_wrapper_name(wrapper, name);
    global = dlsym(RTLD_NEXT, name);
    meanings = mpi_references_sort_out(wrapper, global, question->caller);
    *reach = global && !meanings.contested ? REACH_ALL : REACH_SITE;
    if (*reach == REACH_ALL)
        return global;
    if (meanings.of_caller)
        return meanings.of_caller;
    near = global ?: mpi_find_near(name, question->caller);
    chosen = choose_for_stranger(question, meanings, near);
    if (chosen && chosen != near && chosen != meanings.common)
        *reach = REACH_THIS_CALL;
    return chosen ?: mpi_find_symbol(name, question->caller);
}

static uint64_t find_link(struct question question, enum reach *reach)
{
    void *function = find_function(&question, reach);
    uint64_t marks = LINK_KNOWN;

    /* A program that asks whether NAME_c exists has found ours. */
    if (!function && question.spelling & SPELLED_WIDE) {
        question.spelling &= ~SPELLED_WIDE;
        function = find_function(&question, reach);
        marks |= LINK_NARROWED;
    }
    if (!function)
        return 0;
    if (mpi_recognise(function, question.caller))
        marks |= trace_is_on() ? LINK_TRACED : LINK_COUNTED;
    return (uintptr_t)function | marks;
}

__attribute__((noinline)) static uint64_t learn_link(struct question question, uint64_t key)
{
    struct aside aside = frames_step_aside();
    uint64_t era_before = era;
    enum reach reach;
    uint64_t link;

    life_start();
    link = find_link(question, &reach);
    if (link && reach == REACH_ALL) {
        mpi_global_links[question.call][question.spelling] = link;
        has_global_links = true;
    } else if (link && reach == REACH_SITE) {
        remember_site(key, link, era_before);
    }
    /* The program must not find our failures there. */
    dlerror();
    frames_step_back(aside);
    return link;
}

uint64_t mpi_link_for_caller(enum mpi_call call, unsigned spelling, const mpi_word *arguments,
                             const void *caller)
{
    uint64_t key = (uint64_t)mpi_wrapper_number(call, spelling) << 52 ^ (uintptr_t)caller;
    uint64_t now = era;

    for (size_t i = 0; i < TRIES_MAX; i++) {
        const struct site *site = site_at(key, i);
        uint64_t link = site->link;

        if (site->check == check_of(key, link, now))
            return link;
        if (site->era != now)
            break;
    }
    return learn_link((struct question){call, spelling, arguments, caller}, key);
}
