/* Names a HotSpot JVM's code from its own memory, while it runs and with no option. Its perf map
 * could not: that is written once, at a normal exit, and omits what an address held before. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_HOTSPOT_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_HOTSPOT_H

#include "sampler/collector/jit/code_names.h"
#include "sampler/collector/jit/hotspot_layout.h"
#include "sampler/jit_hints.h"

struct hotspot {
    struct remote *remote;
    uint64_t layout[HOTSPOT_ITEMS];
};

/* One piece of its cache of code: a compiled method, or stubs. */
struct hotspot_blob {
    struct address_range range;
    uint64_t mark; /* differs from that of any other code that was there; never 0 */
    uint64_t method;
    char kind[64];
};

/* Fills in the ranges, and whether the JVM keeps frame pointers. Fails while it is starting. */
bool hotspot_give_hints(const struct hotspot *jvm, struct jit_hints *hints);

bool hotspot_find_blob(const struct hotspot *jvm, uint64_t address, struct hotspot_blob *blob);
bool hotspot_name_blob(const struct hotspot *jvm, const struct hotspot_blob *blob,
                       struct code_name *name);

/* `method` may be any number. */
bool hotspot_name_method(const struct hotspot *jvm, uint64_t method, struct code_name *name);

#endif
