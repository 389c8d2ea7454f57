/* Keeps the tables of sampled memory in step with the program's calls.
 *
 * One lock guards them. It is held with signals blocked and never across a call of the allocator,
 * so no handler, cancellation or stop of the world can find it taken for good. A fork's child
 * starts with empty tables. If a change cannot be recorded, the tracker stops and says so in the
 * segment. Nothing here changes errno. */
#ifndef SITEPROF_SAMPLER_HEAP_TRACKER_H
#define SITEPROF_SAMPLER_HEAP_TRACKER_H

#include "sampler/heap/blocks.h"
#include "sampler/heap/sampling.h"

#define ANY_BIRTH UINT64_MAX

struct heap_thread {
    struct heap_sampling sampling;
    bool in_allocator;
    bool holds_lock;
};

extern HIDDEN THREAD_LOCAL struct heap_thread heap_thread;

/* To be read before a call that gives memory back. Another thread may get the same address before
 * that call returns, and what it records is born later. */
uint64_t tracker_latest_birth(void);

/* The first samples it, or not. Nothing may be listed at its address. */
void tracker_note_block(const void *block, size_t size);
void tracker_note_exact_block(const void *block, size_t size);
void tracker_drop_block(const void *block, uint64_t latest_birth);

/* Before the block is given back. */
static inline void tracker_note_free(const void *block)
{
    if (blocks_might_have(block))
        tracker_drop_block(block, ANY_BIRTH);
}

void tracker_note_mapping(struct address_range range);
void tracker_drop_mappings(struct address_range range, uint64_t latest_birth);
bool tracker_has_mapping_at(uintptr_t address);

#endif
