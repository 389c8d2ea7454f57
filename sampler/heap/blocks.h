/* The sampled blocks that are live, by address. Changes need the tracker's lock. */
#ifndef SITEPROF_SAMPLER_HEAP_BLOCKS_H
#define SITEPROF_SAMPLER_HEAP_BLOCKS_H

#include "sampler/heap/allocator.h"
#include "sampler/heap/share.h"

#define BLOCK_BUCKET_BITS 17

/* The first block of each chain. Nearly all are 0. */
extern HIDDEN _Atomic uint16_t block_buckets[1 << BLOCK_BUCKET_BITS];

/* Neighbours share a line of the cache, and each MiB begins somewhere else. */
static inline _Atomic uint16_t *block_bucket(const void *address)
{
    uintptr_t place = ((uintptr_t)address >> 6) + ((uintptr_t)address >> 20) * 40503;

    return &block_buckets[place % (1 << BLOCK_BUCKET_BITS)];
}

/* These two need no lock, and may err only by saying yes. The first is one load. */
static inline bool blocks_might_have(const void *address)
{
    return __builtin_expect(atomic_load_explicit(block_bucket(address), memory_order_relaxed), 0);
}

bool blocks_seem_to_have(const void *address);

/* Whether the room that is left should be kept for samples. */
bool blocks_are_many(void);

/* The size of a block that stands for itself, or else 0. It needs no lock either. */
uint64_t blocks_exact_size(const void *address);

/* Fails if there is no room. `birth` rises from each block to the next. */
bool blocks_add(const void *address, const struct share *share, uint64_t birth);

/* Fails if no block there was born by `latest_birth`. */
bool blocks_take(const void *address, uint64_t latest_birth, struct share *share);

/* For a fork's child. */
void blocks_forget(void);

#endif
