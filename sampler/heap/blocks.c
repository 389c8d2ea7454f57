#include "sampler/heap/blocks.h"

#include <sys/mman.h>

#include "sampler/arch/machine.h"

/* The interval grows with the heap, so that a terabyte in small blocks needs about 20,000. */
#define BLOCKS_MAX 32768
#define CHAIN_STEPS_MAX 16

struct block {
    const void *_Atomic address;
    struct share share;
    uint64_t birth;
    _Atomic uint16_t next; /* in its chain, or among the unused */
};

_Alignas(SEGMENT_PAGE) _Atomic uint16_t block_buckets[1 << BLOCK_BUCKET_BITS];

static struct block blocks[BLOCKS_MAX]; /* the first is never used */
static uint16_t highest;
static uint16_t unused;
static _Atomic uint16_t count;

/* Odd during a change. Who reads with no lock may stray into another chain, and learns it here. */
static _Atomic uint32_t changes;

/* Returns whether the answer is sure. `*found` is 0 for none. */
static bool look_up(const void *address, uint16_t *found)
{
    uint32_t before = changes;
    int steps = 0;

    *found = *block_bucket(address);
    for (; *found && blocks[*found].address != address && steps < CHAIN_STEPS_MAX; steps++)
        *found = blocks[*found].next;
    return steps < CHAIN_STEPS_MAX && before % 2 == 0 && changes == before;
}

bool blocks_seem_to_have(const void *address)
{
    uint16_t found;

    return !look_up(address, &found) || found;
}

bool blocks_are_many(void)
{
    return count > BLOCKS_MAX / 8;
}

/* Only a block's owner asks, so the block stays. */
uint64_t blocks_exact_size(const void *address)
{
    uint16_t found;

    if (!look_up(address, &found) || blocks[found].share.counted.variance_kib2 > 0)
        return 0;
    return blocks[found].share.counted.bytes;
}

bool blocks_add(const void *address, const struct share *share, uint64_t birth)
{
    _Atomic uint16_t *bucket = block_bucket(address);
    uint16_t number = unused;

    if (!number && highest == BLOCKS_MAX - 1)
        return false;
    changes++;
    if (number)
        unused = blocks[number].next;
    else
        number = ++highest;
    blocks[number].address = address;
    blocks[number].share = *share;
    blocks[number].birth = birth;
    blocks[number].next = *bucket;
    *bucket = number;
    count++;
    changes++;
    return true;
}

bool blocks_take(const void *address, uint64_t latest_birth, struct share *share)
{
    _Atomic uint16_t *link = block_bucket(address);
    uint16_t number;

    while (*link && (blocks[*link].address != address || blocks[*link].birth > latest_birth))
        link = &blocks[*link].next;
    number = *link;
    if (!number)
        return false;
    *share = blocks[number].share;
    changes++;
    *link = blocks[number].next;
    blocks[number].next = unused;
    unused = number;
    count--;
    changes++;
    return true;
}

/* Most children exec at once, and would copy each page that is cleared by hand. */
void blocks_forget(void)
{
    if (highest == 0)
        return;
    if (RAW_SYSCALL(SYS_madvise, block_buckets, sizeof block_buckets, MADV_DONTNEED) < 0) {
        for (uint16_t number = 1; number <= highest; number++)
            *block_bucket(blocks[number].address) = 0;
    }
    highest = 0;
    unused = 0;
    count = 0;
    changes = 0;
}
