/* A function on its way to being counted. */
#ifndef SITEPROF_SAMPLER_COUNTS_SITE_H
#define SITEPROF_SAMPLER_COUNTS_SITE_H

#include "sampler/call_counts.h"
#include "sampler/counts/groups.h"

/* Of a function's beginning, which holds all that may be patched. */
#define SITE_BYTES 32

struct site {
    uintptr_t entry;
    const char *symbol;
    bool is_public;
    bool is_resolved; /* the entry is a variant's, which was picked for this CPU */
    enum doubt doubt;
    unsigned flags; /* a sum of enum counted_flag */
    struct size_arguments sizes;
    uint32_t index;   /* in the listing */
    const void *gate; /* that its stub calls; see gates.h */

    /* Bit i: control may get to the byte entry + i other than from the instruction before. Calls
     * of the function itself are left out. */
    uint32_t entered;

    /* What survey.h finds. */
    uintptr_t start; /* after the mark that allows indirect calls */
    uintptr_t end;
    uintptr_t patch;    /* where the jump goes, or the call is that is led through the stub */
    uint8_t moved_size; /* of the instructions from there that the stub runs; 0 for a call */
};

/* By rising entry. */
struct sites {
    struct site *items;
    size_t count;
};

static inline bool site_is_refused(const struct site *site)
{
    return site->doubt >= DOUBT_FIRST_REFUSAL;
}

static inline void site_doubt(struct site *site, enum doubt doubt)
{
    if (!site_is_refused(site) && doubt > site->doubt)
        site->doubt = doubt;
}

/* The index of the first site whose beginning ends after `address`. */
static inline size_t sites_first_near(struct sites sites, uintptr_t address)
{
    size_t low = 0;

    for (size_t high = sites.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (sites.items[middle].entry + SITE_BYTES <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
