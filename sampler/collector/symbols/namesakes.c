#include "sampler/collector/symbols/namesakes.h"

#include <string.h>

#include "sampler/collector/symbols/names.h"

static bool has_serial(const char *name, const char *unused)
{
    (void)unused;
    return name_before_serial(name) > 0;
}

static int compare_stems(const void *left, const void *right)
{
    const char *name = *(const char *const *)left;

    return strncmp(name, *(const char *const *)right, name_before_serial(name) + 1);
}

static unsigned long serial_of(const char *name)
{
    return strtoul(name + name_before_serial(name) + 1, NULL, 10);
}

static void list(struct namesakes *namesakes, const struct symbol_table *table)
{
    symbol_names *names = &namesakes->names;
    size_t kept = 0;

    symbol_table_select(table, has_serial, NULL, names);
    vector_sort(names, compare_stems);
    for (size_t first = 0, end; first < names->count; first = end) {
        bool several = false;

        for (end = first + 1;
             end < names->count && compare_stems(&names->items[first], &names->items[end]) == 0;
             end++)
            several |= serial_of(names->items[end]) != serial_of(names->items[first]);
        if (several)
            names->items[kept++] = names->items[first];
    }
    names->count = kept;
    namesakes->listed = true;
}

bool namesakes_include(struct namesakes *namesakes, const struct symbol_table *table,
                       const char *symbol)
{
    const symbol_names *names = &namesakes->names;

    if (name_before_serial(symbol) == 0)
        return false;
    if (!namesakes->listed)
        list(namesakes, table);
    return names->count > 0
           && bsearch(&symbol, names->items, names->count, sizeof *names->items, compare_stems);
}

void namesakes_release(struct namesakes *namesakes)
{
    vector_release(&namesakes->names);
}
