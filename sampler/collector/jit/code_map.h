/* Which generated function lies at an address, where addresses are used again.
 *
 * A sample is read some time after it was taken. So code that arrives after other code was replaced
 * names only samples from that era on (sampler/jit_hints.h). The rest stay unnamed. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_MAP_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_MAP_H

#include <stddef.h>

#include "sampler/collector/jit/code_names.h"
#include "sampler/jit_hints.h"

struct code {
    struct address_range range;
    uint32_t since_era;
    uint32_t function;   /* in the state; 0 until a sample needs it */
    uint64_t mark;       /* by which its source tells that it is still there; 0 for none */
    uint64_t checked_ns; /* when that was last done */
    struct code_origin origin;
    const char *library;
    char name[];
};

/* Start from {0}. */
struct code_map {
    void *tree;
    size_t count;
    uint32_t next_era;  /* the first whose samples are sure to come after what is added */
    uint32_t doubt_era; /* before it, an address may have held code that is no longer listed */
};

/* Replaces all that it overlaps. Returns NULL if there is no room, or the range makes no sense. */
struct code *code_map_add(struct code_map *map, struct address_range range,
                          const struct code_name *name);

/* NULL if there is none. */
struct code *code_map_find(const struct code_map *map, uint64_t address);

/* Forgets all code in the range. */
void code_map_remove(struct code_map *map, struct address_range range);
void code_map_clear(struct code_map *map);

#endif
