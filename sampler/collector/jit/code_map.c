#include "sampler/collector/jit/code_map.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#define CODE_BYTES_MAX (256 * MIB) /* of one function */
#define MEMORY_BYTES_MAX (32 * MIB)
#define NODE_BYTES 64 /* what the tree and malloc add to each */

/* Of all processes' maps. The collector's memory counts against the job's. */
static size_t memory_bytes;

/* No two in a map overlap, so any that a range overlaps may stand for it. */
static int compare_ranges(const void *left_range, const void *right_range)
{
    const struct address_range *left = left_range;
    const struct address_range *right = right_range;

    if (left->end <= right->start)
        return -1;
    return left->start >= right->end;
}

static struct code *find_overlap(const struct code_map *map, struct address_range range)
{
    struct code **found = tfind(&range, &map->tree, compare_ranges);

    return found ? *found : NULL;
}

struct code *code_map_find(const struct code_map *map, uint64_t address)
{
    return find_overlap(map, (struct address_range){address, address + 1});
}

static size_t bytes_for(const char *name, const char *library)
{
    return sizeof(struct code) + strlen(name) + strlen(library) + 2;
}

static void destroy_code(void *item)
{
    struct code *code = item;

    memory_bytes -= bytes_for(code->name, code->library) + NODE_BYTES;
    free(code);
}

static struct code *create_code(struct address_range range, const struct code_name *name)
{
    size_t bytes = bytes_for(name->function, name->library);
    struct code *code = memory_bytes < MEMORY_BYTES_MAX ? calloc(1, bytes) : NULL;
    char *library;

    if (!code)
        return NULL;
    memory_bytes += bytes + NODE_BYTES;
    library = stpcpy(code->name, name->function) + 1;
    stpcpy(library, name->library);
    code->library = library;
    code->origin = name->origin;
    code->range = range;
    return code;
}

void code_map_remove(struct code_map *map, struct address_range range)
{
    struct code *code;

    while (range.start < range.end && (code = find_overlap(map, range))) {
        tdelete(code, &map->tree, compare_ranges);
        destroy_code(code);
        map->count--;
        map->doubt_era = map->next_era;
    }
}

static bool is_same(const struct code *code, struct address_range range,
                    const struct code_name *name)
{
    return code->range.start == range.start && code->range.end == range.end
           && strcmp(code->name, name->function) == 0 && strcmp(code->library, name->library) == 0;
}

struct code *code_map_add(struct code_map *map, struct address_range range,
                          const struct code_name *name)
{
    struct code *code;

    if (range.end <= range.start)
        return NULL;
    code = find_overlap(map, range);
    if (code && is_same(code, range, name))
        return code;
    code_map_remove(map, range);
    code = range.end - range.start <= CODE_BYTES_MAX ? create_code(range, name) : NULL;
    if (code && tsearch(code, &map->tree, compare_ranges)) {
        code->since_era = map->doubt_era;
        map->count++;
        return code;
    }
    if (code)
        destroy_code(code);
    map->doubt_era = map->next_era;
    return NULL;
}

void code_map_clear(struct code_map *map)
{
    tdestroy(map->tree, destroy_code);
    *map = (struct code_map){.next_era = map->next_era, .doubt_era = map->next_era};
}
