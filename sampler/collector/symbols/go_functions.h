/* The table in which Go's runtime looks up its own functions. A stripped program has it too. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_GO_FUNCTIONS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_GO_FUNCTIONS_H

#include <gelf.h>

#include "sampler/collector/symbols/lazy_file.h"

/* NULL if the file has none. */
struct lazy_part *go_functions_locate(Elf *elf, struct lazy_file *file);

/* The name of the function around an address, and its start. NULL if there is none, or the table is
 * of a Go before 1.18. */
const char *go_functions_find(struct lazy_part *table, uint64_t address, uint64_t *start);

#endif
