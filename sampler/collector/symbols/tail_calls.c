#include "sampler/collector/symbols/tail_calls.h"

#include <string.h>

#include "common/base/files.h"
#include "common/base/hash.h"
#include "profile.pb-c.h"

#define CALL_SITES_MAX 50000
#define NO_FUNCTION UINT32_MAX /* a map cannot hold 0 */

/* NULL if the call names none, or its file can no longer be read. */
static const char *read_called(const struct symbolizer *symbolizer, int process_fd,
                               struct place site)
{
    const struct module_file *file = symbolizer->files[site.module];
    const char *symbol;
    int fd;

    if (!file)
        return NULL;
    fd = held_files_reopen(&symbolizer->held_files, process_fd, file->path, &file->status);
    if (fd < 0)
        return NULL;
    symbol =
        linkage_called(symbols_linkage(symbolizer->symbols[site.module]), fd, site.address + 1);
    close_if_open(fd);
    return symbol;
}

/* By name as well, since a function may have a cold part, or one address for each version. */
static bool is_that_function(const struct symbolizer *symbolizer,
                             const struct stored_function *callee, struct symbol called)
{
    struct name name;

    symbols_tidy(symbolizer->symbols[callee->module], called.name, &name);
    return callee->offset == called.start
           || strcmp(name.text, state_text(symbolizer->state, callee->name)) == 0;
}

/* The function must be one of the callee's file, so that its library is certain too. */
static uint32_t find_missing(struct symbolizer *symbolizer, const char *symbol,
                             const struct stored_function *callee)
{
    const struct symbols *symbols = symbolizer->symbols[callee->module];
    struct exported exported;
    struct symbol called;

    if (!linkage_export(symbols_linkage(symbols), symbol, &exported))
        return 0;
    /* The variant that was picked for the CPU is the function itself, and only may lack a name. */
    if (exported.is_chosen && callee->kind == FUNCTION_KIND__NAMED)
        return 0;
    /* Of several names for it, take the one that its own frames get. */
    called = symbols_find(symbols, exported.address);
    if (exported.is_chosen || !called.name || called.start != exported.address)
        called = (struct symbol){exported.address, symbol};
    if (is_that_function(symbolizer, callee, called))
        return 0;
    return symbolizer_restored_function(symbolizer, (struct place){callee->module, called.start},
                                        called.name);
}

uint32_t tail_call_between(struct symbolizer *symbolizer, int process_fd, struct place site,
                           uint32_t callee)
{
    const struct stored_function *row = &symbolizer->state->functions[callee];
    const char *symbol;
    uint32_t function;
    uint64_t key;

    if (row->module == site.module)
        return 0;
    key = hash_number(hash_number(0, key_pair(site.module, callee)), site.address);
    function = map_get(&symbolizer->call_sites, key);
    if (function)
        return function == NO_FUNCTION ? 0 : function;
    if (symbolizer->call_sites.count >= CALL_SITES_MAX)
        return 0;
    symbol = read_called(symbolizer, process_fd, site);
    function = symbol ? find_missing(symbolizer, symbol, row) : 0;
    map_put(&symbolizer->call_sites, key, function ?: NO_FUNCTION);
    return function;
}
