/* Turns addresses in files into the state's modules, functions and calls. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLIZER_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLIZER_H

#include "sampler/collector/core/state.h"
#include "sampler/collector/symbols/held_files.h"
#include "sampler/collector/symbols/symbols.h"
#include "sampler/segment.h"

struct catalog {
    struct state *state;
    const char *debug_dirs;
    struct held_files held_files;
    uint64_t loading_cpu_ns; /* spent on reading symbols, once for each file */
    struct symbols *symbols[LIMIT_MODULES + 1];
    bool tried[LIMIT_MODULES + 1];
};

/* The process that loaded a file. */
struct loader {
    int process_fd; /* -1 if it is gone */
    const char *executable;
    uint64_t start_ns;
};

/* Where a frame is. Module 0 stands for code in no file. */
struct place {
    uint32_t module;
    uint64_t address;
};

struct catalog *catalog_create(struct state *state, const char *debug_dirs);
void catalog_destroy(struct catalog *catalog);

/* Names are taken only from a file that is proved to be the one that was loaded. */
uint32_t catalog_module(struct catalog *catalog, const struct module *module,
                        const struct loader *loader);

uint64_t catalog_function_start(const struct catalog *catalog, struct place place);

/* The call of a place's function from `parent`, the mark of a cut stack, or 0 if there is no room.
 */
uint32_t catalog_call(struct catalog *catalog, uint32_t parent, struct place place);
uint32_t catalog_cut(struct catalog *catalog);

/* The call that stands for the time when the program has stopped sampling. */
uint32_t catalog_stopped(struct catalog *catalog);
bool catalog_is_stopped(const struct state *state, uint32_t call);

#endif
