/* FNV-1a, for keys and fingerprints. Its values are stored, so it must never change. */
#ifndef SITEPROF_COMMON_BASE_HASH_H
#define SITEPROF_COMMON_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `hash` is 0, or the hash of the bytes before. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const uint8_t *bytes = data;

    hash ^= 0xcbf29ce484222325ULL;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3ULL;
    return hash;
}

/* With its NUL, so that "ab", "c" and "a", "bc" differ. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    return hash_bytes(hash, &number, sizeof number);
}

#endif
