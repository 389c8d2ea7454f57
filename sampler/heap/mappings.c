#include "sampler/heap/mappings.h"

#define MAPPINGS_MAX 16384
#define FEW_MAPPINGS 1024

struct mapping {
    struct address_range range;
    struct share share;
    uint64_t birth;
};

/* The highest first: Linux places each new one below the last, so most are appended. */
static struct mapping mappings[MAPPINGS_MAX];
static _Atomic size_t count;

bool mappings_exist(void)
{
    return count > 0;
}

/* The place of the first one that starts below that address. */
static size_t first_below(uintptr_t address)
{
    size_t low = 0;
    size_t high = count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (mappings[middle].range.start < address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool insert(size_t place, const struct mapping *mapping)
{
    if (count == MAPPINGS_MAX)
        return false;
    for (size_t i = count; i > place; i--)
        mappings[i] = mappings[i - 1];
    mappings[place] = *mapping;
    count++;
    return true;
}

static void erase(size_t place)
{
    size_t left = --count;

    for (size_t i = place; i < left; i++)
        mappings[i] = mappings[i + 1];
}

bool mappings_add(struct address_range range, const struct share *share, uint64_t birth)
{
    if (share_is_empty(share) && count >= FEW_MAPPINGS)
        return true;
    return insert(first_below(range.end), &(struct mapping){range, *share, birth});
}

bool mappings_have(uintptr_t address)
{
    size_t place = first_below(address + 1);

    return place < count && address_range_holds(mappings[place].range, address);
}

static uint64_t scale(uint64_t amount, uint64_t part, uint64_t whole)
{
    return amount / whole * part + (uint64_t)((unsigned __int128)(amount % whole) * part / whole);
}

/* Takes the part from `address` on away from the mapping, with as much of its share. */
static struct mapping split(struct mapping *lower, uintptr_t address)
{
    uint64_t whole = lower->range.end - lower->range.start;
    uint64_t part = lower->range.end - address;
    struct mapping upper = *lower;

    upper.range.start = address;
    upper.share.counted.bytes = scale(lower->share.counted.bytes, part, whole);
    upper.share.counted.variance_kib2 = scale(lower->share.counted.variance_kib2, part, whole);
    upper.share.gauged_bytes = scale(lower->share.gauged_bytes, part, whole);
    lower->range.end = address;
    lower->share.counted.bytes -= upper.share.counted.bytes;
    lower->share.counted.variance_kib2 -= upper.share.counted.variance_kib2;
    lower->share.gauged_bytes -= upper.share.gauged_bytes;
    return upper;
}

bool mappings_cut(struct address_range range, uint64_t latest_birth,
                  void (*release)(const struct share *share))
{
    size_t place = first_below(range.end);

    while (place < count && mappings[place].range.end > range.start) {
        struct mapping *mapping = &mappings[place];
        struct mapping upper;

        if (mapping->birth > latest_birth) {
            place++;
        } else if (mapping->range.end > range.end) {
            upper = split(mapping, range.end);
            if (!insert(place++, &upper))
                return false;
        } else if (mapping->range.start < range.start) {
            upper = split(mapping, range.start);
            release(&upper.share);
        } else {
            release(&mapping->share);
            erase(place);
        }
    }
    return true;
}

void mappings_forget(void)
{
    if (count > 0)
        count = 0;
}
