#include "cli/trace/lookup.h"

#include <search.h>

#include "common/base/order.h"

struct keyed {
    uint64_t key;
    uint32_t index;
};

static int order_entries(const void *left, const void *right)
{
    return ORDER(((const struct keyed *)left)->key, ((const struct keyed *)right)->key);
}

static struct keyed *find(const struct lookup *lookup, uint64_t key)
{
    struct keyed *const *found = tfind(&(struct keyed){.key = key}, &lookup->root, order_entries);

    return found ? *found : NULL;
}

uint32_t lookup_get(const struct lookup *lookup, uint64_t key)
{
    const struct keyed *entry = find(lookup, key);

    return entry ? entry->index : NO_INDEX;
}

uint32_t lookup_take(struct lookup *lookup, uint64_t key)
{
    struct keyed *entry = find(lookup, key);
    uint32_t index = entry ? entry->index : NO_INDEX;

    if (entry)
        tdelete(entry, &lookup->root, order_entries);
    free(entry);
    return index;
}

int lookup_put(struct lookup *lookup, uint64_t key, uint32_t index)
{
    struct keyed *entry = find(lookup, key);

    if (entry) {
        entry->index = index;
        return 0;
    }
    entry = malloc(sizeof *entry);
    if (entry)
        *entry = (struct keyed){key, index};
    if (entry && tsearch(entry, &lookup->root, order_entries))
        return 0;
    free(entry);
    return -1;
}

void lookup_release(struct lookup *lookup)
{
    tdestroy(lookup->root, free);
    lookup->root = NULL;
}
