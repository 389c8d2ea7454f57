/* Functions that no file of code names: an interpreter's, or those that a compiler makes while the
 * program runs. Each has a name, a library and perhaps a file and a line. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SOURCES_SOURCE_H
#define SITEPROF_SAMPLER_COLLECTOR_SOURCES_SOURCE_H

#include "common/base/arena.h"
#include "profile.pb-c.h"
#include "sampler/collector/core/state.h"

/* But for the last, the fields are those of ProfileSource. */
struct source_info {
    const char *language;
    const char *name;
    const char *library;
    const char *file;
    uint32_t line;
    ProfileSource__Role role;
    bool internal;
    uint64_t identity; /* a hash for source_find(); 0 if the texts and the line are to serve */
};

/* Its number among the state's functions, or 0 if there is no room. A frame of the kind
 * FRAME_SOURCE has that as its index. */
uint32_t source_function(struct state *state, const struct source_info *source);

/* The function that was added with that identity, or 0. */
uint32_t source_find(const struct state *state, uint64_t identity);

/* NULL for lack of memory. */
ProfileSource *source_message(const struct state *state, const struct stored_function *function,
                              struct arena *arena);

#endif
