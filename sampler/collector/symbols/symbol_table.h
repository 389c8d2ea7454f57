/* A file's function symbols, by address. They are hung into buckets as they are read, because
 * sorting those of a large library would cost more than all the look-ups of a run. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOL_TABLE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOL_TABLE_H

#include <elfutils/libdwfl.h>

#include "common/base/vector.h"
#include "sampler/collector/symbols/lazy_file.h"

struct symbol_table;

typedef VECTOR(const char *) symbol_names;

struct table_symbol {
    uint64_t start;
    uint32_t size;
    const char *name; /* NULL if there is no such symbol, or its name cannot be read */
};

/* From the best table that libdw finds, which may be in a debug file. NULL if there is none, which
 * the other functions take for an empty table. `file` must outlive it. */
struct symbol_table *symbol_table_read(Dwfl_Module *module, struct lazy_file *file);
void symbol_table_destroy(struct symbol_table *table);

/* The last to begin at or before the address, under the best of its names. */
struct table_symbol symbol_table_before(const struct symbol_table *table, uint64_t address);

/* The names of all symbols, not only of functions, each ending in a NUL. NULL if they take more
 * than `size_max` bytes. */
const char *symbol_table_names(const struct symbol_table *table, size_t size_max, size_t *size);

/* Adds each function's name that `matches`, which lasts as long as the table. It reads them all. */
void symbol_table_select(const struct symbol_table *table,
                         bool (*matches)(const char *name, const char *wanted), const char *wanted,
                         symbol_names *names);

#endif
