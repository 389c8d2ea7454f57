/* Indexes by 64-bit keys, which can also be taken out again. */
#ifndef SITEPROF_CLI_TRACE_LOOKUP_H
#define SITEPROF_CLI_TRACE_LOOKUP_H

#include "cli/trace/trace.h"

/* Start from {0}. */
struct lookup {
    void *root;
};

/* Both give NO_INDEX for a key that is absent. */
uint32_t lookup_get(const struct lookup *lookup, uint64_t key);
uint32_t lookup_take(struct lookup *lookup, uint64_t key);

/* Fails for lack of memory. */
int lookup_put(struct lookup *lookup, uint64_t key, uint32_t index);
void lookup_release(struct lookup *lookup);

static inline uint64_t lookup_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
