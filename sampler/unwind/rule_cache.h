/* Remembers, for addresses seen before, which frame they are and how to reach their caller.
 *
 * All threads share it with no lock. An entry's check word is a hash of its key and its two other
 * words, so an entry that two threads wrote at once, or that is older than a dlclose, just fails to
 * match. */
#ifndef SITEPROF_SAMPLER_UNWIND_RULE_CACHE_H
#define SITEPROF_SAMPLER_UNWIND_RULE_CACHE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define RULE_CACHE_BITS 11

enum brief_kind {
    BRIEF_FROM_SP, /* the CFA is a register plus an offset, as in nearly every frame */
    BRIEF_FROM_FP,
    BRIEF_OUTERMOST,
    BRIEF_NO_RULES,
    BRIEF_COMPLEX, /* never cached */
};

struct brief_rule {
    int32_t cfa_offset;
    int16_t fp_offset; /* from the CFA to the saved frame pointer; 0 if that is unchanged */
    uint16_t kind;
};

struct cached_frame {
    uint64_t frame; /* of the address that is the key */
    union {
        struct brief_rule rule;
        uint64_t rule_bits;
    };
};

struct rule_cache_entry {
    _Alignas(32) _Atomic uint64_t check;
    _Atomic uint64_t frame;
    _Atomic uint64_t rule_bits;
};

struct rule_cache {
    struct rule_cache_entry entries[1 << RULE_CACHE_BITS];
};

static inline struct rule_cache_entry *rule_cache_entry(struct rule_cache *cache, uint64_t key)
{
    return &cache->entries[key * 0x9e3779b97f4a7c15ULL >> (64 - RULE_CACHE_BITS)];
}

static inline uint64_t rule_cache_check(uint64_t key, uint64_t era,
                                        const struct cached_frame *value)
{
    return key ^ (era + 1) * 0xd6e8feb86659fd93ULL ^ value->frame * 0xff51afd7ed558ccdULL
           ^ value->rule_bits * 0xc4ceb9fe1a85ec53ULL;
}

static inline bool rule_cache_get(struct rule_cache *cache, uint64_t key, uint64_t era,
                                  struct cached_frame *value)
{
    struct rule_cache_entry *entry = rule_cache_entry(cache, key);

    value->frame = atomic_load_explicit(&entry->frame, memory_order_relaxed);
    value->rule_bits = atomic_load_explicit(&entry->rule_bits, memory_order_relaxed);
    return atomic_load_explicit(&entry->check, memory_order_relaxed)
           == rule_cache_check(key, era, value);
}

static inline void rule_cache_put(struct rule_cache *cache, uint64_t key, uint64_t era,
                                  const struct cached_frame *value)
{
    struct rule_cache_entry *entry = rule_cache_entry(cache, key);

    atomic_store_explicit(&entry->frame, value->frame, memory_order_relaxed);
    atomic_store_explicit(&entry->rule_bits, value->rule_bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, rule_cache_check(key, era, value), memory_order_relaxed);
}

#endif
