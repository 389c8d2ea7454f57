#include "sampler/collector/core/map.h"

#include <stdlib.h>

struct map_entry {
    uint64_t key;
    uint32_t value;
} __attribute__((packed, aligned(4)));

static struct map_entry *place_of(const struct map *map, uint64_t key)
{
    size_t at = (key ^ key >> 29) * 0x9e3779b97f4a7c15ULL >> 32;

    for (;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];

        if (entry->value == 0 || entry->key == key)
            return entry;
    }
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? place_of(map, key)->value : 0;
}

static int map_grow(struct map *map)
{
    struct map grown = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};

    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return -1;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value)
            *place_of(&grown, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = grown;
    return 0;
}

int map_put(struct map *map, uint64_t key, uint32_t value)
{
    struct map_entry *entry;

    if (4 * (map->count + 1) > 3 * map->capacity && map_grow(map) < 0)
        return -1;
    entry = place_of(map, key);
    map->count += entry->value == 0;
    *entry = (struct map_entry){key, value};
    return 0;
}

void map_release(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
