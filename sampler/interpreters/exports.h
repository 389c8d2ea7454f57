/* Finds what a loaded file exports, by reading the target's memory. Unlike dlsym it takes no lock,
 * and works from outside. It needs GNU's hash table. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_EXPORTS_H
#define SITEPROF_SAMPLER_INTERPRETERS_EXPORTS_H

#include "sampler/interpreters/target.h"

/* Addresses in the target. */
struct exports {
    uintptr_t bias;
    uintptr_t strings;
    uintptr_t symbols;
    uintptr_t hash_table;
};

/* `dynamic` is the address of the file's dynamic section. */
struct exports exports_open(struct target *target, uintptr_t bias, uintptr_t dynamic);

/* Where the function or variable is. It starts at 0 if the file does not define it. */
struct address_range exports_find(struct target *target, const struct exports *exports,
                                  const char *name);

#endif
