/* Where a file's functions begin and end by their unwind entries, which a stripped file has too. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_EXTENTS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_EXTENTS_H

#include <gelf.h>

#include "sampler/collector/symbols/lazy_file.h"

struct extents {
    struct lazy_part *part; /* holds .eh_frame and its index; NULL if there are none */
    uint64_t address;       /* of the part */
    uint64_t index_offset;
    uint64_t index_size;
};

struct extents extents_locate(Elf *elf, struct lazy_file *file);

/* Finds the start of the function around an address. */
bool extents_find(const struct extents *extents, uint64_t address, uint64_t *start);

#endif
