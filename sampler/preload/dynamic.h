/* Reads a loaded file's dynamic section. Unlike dlsym it takes no lock and allocates nothing. */
#ifndef SITEPROF_SAMPLER_PRELOAD_DYNAMIC_H
#define SITEPROF_SAMPLER_PRELOAD_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct relocations {
    const Elf64_Rela *first;
    size_t count;
};

struct dynamic {
    uintptr_t bias;
    const char *strings;
    const Elf64_Sym *symbols;
    const Elf64_Half *versions;
    const uint32_t *gnu_hash;
    const uint32_t *old_hash;
    struct relocations of_data; /* without the relative ones, which name no symbol */
    struct relocations of_calls;
    bool wants_superseded; /* a search gives a version that is not the default one */
};

struct dynamic dynamic_read(const struct link_map *map);

/* The entry by which the file defines that name, or NULL. */
const Elf64_Sym *dynamic_find_symbol(const struct dynamic *dynamic, const char *name);

/* The function that the file itself defines under that name, in its default version; or NULL. */
void *dynamic_find_function(const struct dynamic *dynamic, const char *name);

#endif
