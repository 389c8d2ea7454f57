/* The functions of one program or library. All is copied out of the file at once, so the file may
 * then be rebuilt or deleted. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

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

/* Never the merely nearest symbol. Without one, the start is that of the unwind entry around the
 * address, or failing that the address. `symbols` may be NULL. */
struct symbol symbols_find(const struct symbols *symbols, uint64_t address);

/* Whether a function has that name. It reads them all. `symbols` may be NULL. */
bool symbols_include(const struct symbols *symbols, const char *name);

/* The name that programs link it by, or NULL. */
const char *symbols_soname(const struct symbols *symbols);
struct name_origin symbols_origin(const struct symbols *symbols);
const struct linkage *symbols_linkage(const struct symbols *symbols);

/* Whether the file's build id begins with these bytes. */
bool file_has_build_id(int fd, const uint8_t *build_id, size_t size);

#endif
