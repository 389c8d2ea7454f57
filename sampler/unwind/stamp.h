/* Bytes of a loaded file that tell it from another in the same place: the start of its build id, or
 * else its head. The head has the file's layout and the hashes of the names that it exports. */
#ifndef SITEPROF_SAMPLER_UNWIND_STAMP_H
#define SITEPROF_SAMPLER_UNWIND_STAMP_H

#include <stddef.h>
#include <stdint.h>

#define STAMP_HEAD_BYTES 1024

struct stamp {
    const void *at;
    size_t size; /* a multiple of 8; 0 for a file that cannot be unloaded */
};

/* Never 0. */
static inline uint64_t stamp_hash(struct stamp stamp)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) word;
    const word *words = stamp.at;
    uint64_t hash = 0;

    for (size_t i = 0; i < stamp.size / sizeof *words; i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * 0x9e3779b97f4a7c15ULL;
    return hash | 1;
}

static inline uint64_t stamp_hash_of_head(const void *head)
{
    return stamp_hash((struct stamp){head, STAMP_HEAD_BYTES});
}

#endif
