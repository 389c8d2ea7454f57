#include "sampler/collector/probes/gpus/allocation.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Of a list such as "0,2,3"; 0 for anything else. */
static uint64_t parse_places(const char *list)
{
    uint64_t places = 0;

    while (list && *list) {
        char *end;
        unsigned long place = strtoul(list, &end, 10);

        if (!isdigit((unsigned char)*list) || place >= LIMIT_GPUS || (*end && *end != ','))
            return 0;
        places |= gpu_bit((unsigned)place);
        list = *end ? end + 1 : end;
    }
    return places;
}

void allocation_add(struct allocation *allocation, const char *places, const char *visible)
{
    uint64_t given = parse_places(places);
    size_t length = strlen(allocation->uuids);

    allocation->places |= given;
    if (!given || !visible)
        return;
    /* Numbers that run from 0 without a gap could be those of a cgroup. */
    if (parse_places(visible) == given && (given & (given + 1)) != 0)
        allocation->unconfined = true;
    if ((text_starts_with(visible, "GPU-") || text_starts_with(visible, "MIG-"))
        && !strstr(allocation->uuids, visible))
        snprintf(allocation->uuids + length, sizeof allocation->uuids - length, ",%s", visible);
}

unsigned allocation_count(const struct allocation *allocation)
{
    return (unsigned)__builtin_popcountll(allocation->places);
}

static bool is_among(uint64_t places, uint32_t number)
{
    return number < LIMIT_GPUS && places & gpu_bit(number);
}

/* A way of reading Slurm's numbers is ruled out if it leads to devices that we cannot see. */
static gpu_set if_complete(const struct allocation *allocation, gpu_set set)
{
    return (unsigned)__builtin_popcountll(set) == allocation_count(allocation) ? set : 0;
}

static gpu_set choose(gpu_set by_place, gpu_set by_minor, gpu_set used)
{
    bool fits_place = (used & ~by_place) == 0;
    bool fits_minor = (used & ~by_minor) == 0;

    if (!by_place || !by_minor)
        return by_place | by_minor;
    if (fits_place != fits_minor)
        return fits_place ? by_place : by_minor;
    return by_place & by_minor;
}

gpu_set allocation_find(const struct allocation *allocation, const struct gpu_description *devices,
                        unsigned count, gpu_set used)
{
    gpu_set all = 0;
    gpu_set by_uuid = 0;
    gpu_set by_place = 0;
    gpu_set by_minor = 0;
    bool all_numbered = true;

    for (unsigned i = 0; i < count; i++) {
        all |= gpu_bit(i);
        by_uuid |= strstr(allocation->uuids, devices[i].uuid) ? gpu_bit(i) : 0;
        by_place |= is_among(allocation->places, devices[i].place) ? gpu_bit(i) : 0;
        by_minor |= is_among(allocation->places, devices[i].minor) ? gpu_bit(i) : 0;
        all_numbered &= devices[i].place != GPU_NO_NUMBER;
    }
    if (if_complete(allocation, by_uuid))
        return by_uuid;
    if (if_complete(allocation, all))
        return all;
    /* Slurm gives each instance of MIG a place of its own, which moves those of the others. */
    if (!all_numbered)
        return 0;
    if (allocation->unconfined)
        return if_complete(allocation, by_place);
    return choose(if_complete(allocation, by_place), if_complete(allocation, by_minor), used);
}
