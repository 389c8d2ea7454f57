/* What the rest of the sampler needs to know of add-ons (sampler/addon.h). */
#ifndef SITEPROF_SAMPLER_PRELOAD_ADDONS_H
#define SITEPROF_SAMPLER_PRELOAD_ADDONS_H

#include <stdint.h>

/* Whole pages of ours, and the access that they must keep. */
struct own_part {
    uintptr_t start;
    uintptr_t end;
    int needs;
};

/* The add-ons' lowest part that ends after `from`, if it begins before `other`; else that. */
struct own_part addons_find_part(uintptr_t from, struct own_part other);

#endif
