/* How one program or library is linked to others: the functions that it imports and exports. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LINKAGE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_LINKAGE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "sampler/collector/symbols/lazy_file.h"

struct linkage;

struct exported {
    uint64_t address;
    bool is_chosen; /* the address is of code that picks a variant for the CPU (an ifunc) */
};

/* NULL for a file with no links, or for lack of memory; the other functions accept that. `file`
 * must outlive it. */
struct linkage *linkage_read(Elf *elf, struct lazy_file *file);
void linkage_destroy(struct linkage *linkage);

/* The symbol that the call before `return_address` names, read from the file `fd`. NULL unless it
 * is a call of another file's function by name: one through a pointer has none. */
const char *linkage_called(struct linkage *linkage, int fd, uint64_t return_address);

/* Fails if the file exports no such function. */
bool linkage_export(const struct linkage *linkage, const char *symbol, struct exported *exported);

#endif
