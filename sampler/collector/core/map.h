/* A hash map from 64-bit keys to numbers other than 0. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_MAP_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Start from {0}. */
struct map {
    struct map_entry *entries;
    size_t capacity;
    size_t count;
};

/* Returns 0 if the key is absent. */
uint32_t map_get(const struct map *map, uint64_t key);
int map_put(struct map *map, uint64_t key, uint32_t value);
void map_release(struct map *map);

#endif
