/* What a file's debug information says of an address. It can be huge or damaged, so this is only
 * for the child of an errand (core/errand.h), and frees nothing. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEBUG_INFO_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdwfl.h>

#include "sampler/collector/symbols/symbolizer.h"

/* Start from {0}. */
struct debug_info {
    uint32_t module;
    Dwarf *dwarf; /* NULL if it has none */
    Dwarf_Addr bias;
};

/* As ProfileLine has it. */
struct source_place {
    uint32_t line; /* 0 if it is not known */
    uint32_t call_line;
    char file[512];
    char call_file[512];
    char inlined[512];
};

/* Opens that module's, unless it was the last one. */
void debug_info_turn_to(struct debug_info *info, const struct symbolizer *symbolizer,
                        uint32_t number);

/* `place` must be zeroed. The address is as the file's symbols count. */
void debug_info_place(const struct debug_info *info, uint64_t in_file, struct source_place *place);

/* The line alone, in whichever file, or 0. This is much quicker, as it reads no scopes. */
uint32_t debug_info_line(const struct debug_info *info, uint64_t in_file);

/* What compiled the code there, often with its flags; or "". */
const char *debug_info_compiler(const struct debug_info *info, uint64_t in_file);

#endif
