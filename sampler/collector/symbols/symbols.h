/* The functions of one program or library. Names are read from the file as they are needed, until
 * it is let go (lazy_file.h). */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#include "sampler/collector/symbols/build_id.h"
#include "sampler/collector/symbols/linkage.h"
#include "sampler/collector/symbols/names.h"

struct symbols;

struct symbol {
    uint64_t start;
    const char *name; /* NULL if no symbol covers the address */
};

/* Takes names from a separate debug file, by build id or debug link, if the file is stripped. */
struct symbols *symbols_load(int fd, const char *path, const char *debug_dirs);
void symbols_destroy(struct symbols *symbols);

struct lazy_file *symbols_file(const struct symbols *symbols);

/* Never the merely nearest symbol. Without one, the start is that of the unwind entry around the
 * address, or failing that the address. `symbols` may be NULL. */
struct symbol symbols_find(const struct symbols *symbols, uint64_t address);

/* name_tidy(), with what the file tells of the symbol's language. `symbols` may be NULL. */
void symbols_tidy(struct symbols *symbols, const char *symbol, struct name *name);

/* Whether a function has that name. It reads them all. `symbols` may be NULL. */
bool symbols_include(const struct symbols *symbols, const char *name);

bool symbols_are_go(const struct symbols *symbols);

/* The name that programs link it by, or NULL. */
const char *symbols_soname(const struct symbols *symbols);
struct linkage *symbols_linkage(const struct symbols *symbols);

#endif
