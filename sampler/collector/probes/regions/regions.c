/* The regions that a program names through siteprof.h. */
#include <string.h>

#include "common/format/extension.h"
#include "sampler/collector/core/probe.h"
#include "sampler/named_regions.h"

#define ROWS_MAX 100000

/* The program may have scribbled on its figures, and readers must accept the profile. */
#define CALLS_MAX (1ULL << 53)
#define THREADS_US_MAX (LIMIT_DURATION_US * LIMIT_THREADS)

struct regions_record {
    uint64_t calls_dropped;
    uint64_t calls_unmatched;
};

/* A region that a process named. */
struct stored_named_region {
    uint32_t process;
    uint32_t index; /* in its segment */
    uint32_t name;
    uint64_t calls;
    uint64_t total_us;
    uint64_t self_us;
    uint64_t other_threads_calls;
    uint64_t other_threads_us;
};

static uint64_t region_key(const void *row)
{
    const struct stored_named_region *region = row;

    return key_pair(region->process, region->index);
}

/* Returns whether there was room for it. */
static bool update_region(const struct active_probe *self, const struct watch *watch,
                          uint32_t index, uint64_t now_us)
{
    struct state *state = self->collector->state;
    const struct named_region *region = named_region_at(watch->header, index);
    struct stored_named_region key = {.process = watch->number, .index = index};
    uint64_t life_us = (watch->row->end_ns - watch->row->start_ns) / NS_PER_US;
    uint32_t number = state_find(state, self->table, &key);
    char name[LIMIT_REGION_NAME_BYTES + 1] = "";
    struct stored_named_region *row;

    memcpy(name, region->name, lesser(region->name_length, LIMIT_REGION_NAME_BYTES));
    if (!number)
        key.name = state_add_text(state, name);
    if (key.name)
        number = state_find_or_add(state, self->table, &key);
    if (!number)
        return false;
    row = state_row(state, self->table, number);
    row->calls = lesser(region->calls, CALLS_MAX);
    row->total_us = lesser(stopwatch_us(region->total, now_us), life_us);
    row->self_us = lesser(stopwatch_us(region->self, now_us), row->total_us);
    row->other_threads_calls = lesser(region->other_threads_calls, CALLS_MAX);
    row->other_threads_us = lesser(stopwatch_us(region->other_threads, now_us), THREADS_US_MAX);
    return true;
}

/* The segment's figures are sums, so the last copy of them is enough. */
static void copy_regions(const struct active_probe *self, struct watch *watch)
{
    const struct area_entry *entry = named_regions_entry(watch->header);
    struct regions_record *record = probe_record(self, watch->number);
    uint64_t now_us = named_regions_clock_us(watch->header, watch_now_us(watch));
    uint64_t dropped = entry->words[REGION_CALLS_DROPPED];

    for (uint32_t i = 0; entry->state == AREA_OPEN && i < LIMIT_REGIONS; i++) {
        const struct named_region *region = named_region_at(watch->header, i);

        if (region->name_length > 0 && !update_region(self, watch, i, now_us))
            dropped += region->calls + region->other_threads_calls;
    }
    record->calls_dropped = lesser(dropped, CALLS_MAX);
    record->calls_unmatched = lesser(entry->words[REGION_CALLS_UNMATCHED], CALLS_MAX);
}

static void describe_region(const struct state *state, const struct stored_named_region *row,
                            ProfileNamedRegions__Region *region)
{
    profile_named_regions__region__init(region);
    region->name = (char *)state_text(state, row->name);
    region->calls = row->calls;
    region->total_us = row->total_us;
    region->self_us = row->self_us;
    region->other_threads_calls = row->other_threads_calls;
    region->other_threads_us = row->other_threads_us;
}

/* Gives each process's message its stretch of one list for the node. */
static bool list_regions(const struct active_probe *self, ProfileNamedRegions *messages,
                         size_t processes, struct arena *arena)
{
    const struct state *state = self->collector->state;
    const struct stored_named_region *rows = state_row(state, self->table, 1);
    uint32_t count = state_count(state, self->table);
    ProfileNamedRegions__Region *regions = arena_array(arena, count, sizeof *regions);
    ProfileNamedRegions__Region **list =
        arena_array(arena, count, sizeof(ProfileNamedRegions__Region *));

    if (!regions || !list)
        return false;
    for (uint32_t i = 0; i < count; i++)
        messages[rows[i].process - 1].n_regions++;
    for (size_t i = 0; i < processes; i++) {
        messages[i].regions = list;
        list += messages[i].n_regions;
        messages[i].n_regions = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        ProfileNamedRegions *message = &messages[rows[i].process - 1];

        describe_region(state, &rows[i], &regions[i]);
        message->regions[message->n_regions++] = &regions[i];
    }
    return true;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    ProfileNamedRegions *messages = arena_array(arena, profile->n_processes, sizeof *messages);

    if (!messages)
        return false;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct regions_record *record = probe_record(self, i + 1);

        profile_named_regions__init(&messages[i]);
        messages[i].calls_dropped = record->calls_dropped;
        messages[i].calls_unmatched = record->calls_unmatched;
    }
    if (!list_regions(self, messages, profile->n_processes, arena))
        return false;
    for (size_t i = 0; i < profile->n_processes; i++) {
        if (extension_add(&profile->processes[i]->base, &messages[i].base, arena) < 0)
            return false;
    }
    return true;
}

const struct probe regions_probe = {
    .record_bytes = sizeof(struct regions_record),
    .tables = {{sizeof(struct stored_named_region), ROWS_MAX, region_key}},
    .on_settle = copy_regions,
    .to_snapshot = describe,
};
