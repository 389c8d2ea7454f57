/* Turns addresses in files into the state's modules, functions and calls. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLIZER_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_SYMBOLIZER_H

#include "sampler/collector/core/state.h"
#include "sampler/collector/symbols/held_files.h"
#include "sampler/collector/symbols/kept_files.h"
#include "sampler/collector/symbols/symbols.h"
#include "sampler/segment.h"

/* The file from which a module's symbols were read. */
struct module_file {
    struct stat status;
    char path[];
};

#define RECENT_PLACE_BITS 11

/* The same few return addresses are in most stacks. */
struct recent_place {
    uint64_t address;
    uint32_t module;
    uint32_t function;
};

struct symbolizer {
    struct state *state;
    const char *debug_dirs;
    struct held_files held_files;
    struct kept_files kept_files;
    uint64_t loading_cpu_ns; /* spent on reading symbols, once for each file */
    struct symbols *symbols[LIMIT_MODULES + 1];
    struct module_file *files[LIMIT_MODULES + 1];
    struct map call_sites; /* tail_calls.c's */
    bool tried[LIMIT_MODULES + 1];
    struct recent_place recent[1 << RECENT_PLACE_BITS];
};

/* The process that loaded a file. */
struct loader {
    int process_fd; /* -1 if it is gone */
    const char *executable;
    uint64_t start_ns;
};

/* Where a native frame is. */
struct place {
    uint32_t module;
    uint64_t address;
};

struct symbolizer *symbolizer_create(struct state *state, const char *debug_dirs);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* Names are taken only from a file that is proved to be the one that was loaded. */
uint32_t symbolizer_module(struct symbolizer *symbolizer, const struct module *module,
                           const struct loader *loader);

/* A new descriptor of the very build that a module stands for, or -1 if that is gone. */
int symbolizer_open(const struct symbolizer *symbolizer, uint32_t module);

uint64_t symbolizer_function_start(const struct symbolizer *symbolizer, struct place place);

/* The function at a place, or 0 if there is no room. */
uint32_t symbolizer_function(struct symbolizer *symbolizer, struct place place);

/* The function `symbol` that begins at `place`, as one whose frame was put back; or 0. */
uint32_t symbolizer_restored_function(struct symbolizer *symbolizer, struct place place,
                                      const char *symbol);

/* The call of a function from `parent`, or 0 if there is no room. */
uint32_t symbolizer_enter(struct symbolizer *symbolizer, uint32_t parent, uint32_t function);

/* The same for a mark: a function of no module, of which each kind has one. */
uint32_t symbolizer_mark(struct symbolizer *symbolizer, uint32_t parent, FunctionKind kind,
                         const char *name);

/* Whether the call stands for the time when the program has stopped sampling. */
bool symbolizer_is_stopped(const struct state *state, uint32_t call);

#endif
