#include "sampler/collector/probes/regions/annotations.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/format/extension.h"

/* The program may have scribbled on its figures, and readers must accept the profile. */
#define CALLS_MAX (1ULL << 53)
#define THREADS_US_MAX (LIMIT_DURATION_US * LIMIT_THREADS)

/* Returns whether there was room for it. */
static bool update_region(struct state *state, const struct watch *watch, uint32_t index,
                          uint64_t now_us)
{
    const struct named_region *region = segment_named_region(watch->header, index);
    struct named_region_row key = {.process = (uint32_t)(watch->row - state->processes),
                                   .index = index};
    uint64_t life_us = (watch->row->end_ns - watch->row->start_ns) / NS_PER_US;
    uint32_t number = state_find(state, TABLE_REGIONS, &key);
    char name[LIMIT_REGION_NAME_BYTES + 1] = "";
    struct named_region_row *row;

    memcpy(name, region->name, lesser(region->name_length, LIMIT_REGION_NAME_BYTES));
    if (!number && (key.name = state_add_text(state, name)))
        number = state_find_or_add(state, TABLE_REGIONS, &key);
    if (!number)
        return false;
    row = &state->regions[number];
    row->calls = lesser(region->calls, CALLS_MAX);
    row->total_us = lesser(stopwatch_us(region->total, now_us), life_us);
    row->self_us = lesser(stopwatch_us(region->self, now_us), row->total_us);
    row->other_threads_calls = lesser(region->other_threads_calls, CALLS_MAX);
    row->other_threads_us = lesser(stopwatch_us(region->other_threads, now_us), THREADS_US_MAX);
    return true;
}

void annotations_update(struct state *state, const struct watch *watch)
{
    const struct annotations *annotations = &watch->header->annotations;
    struct process_details *row = &watch->row->details;
    uint64_t now_us = (watch->ended ? watch->row->end_ns : clock_ns(CLOCK_MONOTONIC)) / NS_PER_US;
    uint64_t regions_now_us = annotations_clock_us(annotations, now_us);
    uint64_t dropped = annotations->calls_dropped;

    for (uint32_t i = 0; annotations->has_regions && i < LIMIT_REGIONS; i++) {
        const struct named_region *region = segment_named_region(watch->header, i);

        if (region->name_length > 0 && !update_region(state, watch, i, regions_now_us))
            dropped += region->calls + region->other_threads_calls;
    }
    row->stopped_us = stopwatch_us(annotations->stopped, now_us);
    row->region_calls_dropped = lesser(dropped, CALLS_MAX);
    row->region_calls_unmatched = lesser(annotations->calls_unmatched, CALLS_MAX);
}

static void describe_region(const struct state *state, const struct named_region_row *row,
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

static bool add_regions(const struct state *state, NodeProfile *profile, struct arena *arena)
{
    uint32_t count = state_count(state, TABLE_REGIONS);
    ProfileNamedRegions *messages = arena_array(arena, profile->n_processes, sizeof *messages);
    ProfileNamedRegions__Region *regions = arena_array(arena, count, sizeof *regions);
    ProfileNamedRegions__Region **list =
        arena_array(arena, count, sizeof(ProfileNamedRegions__Region *));

    if (!messages || !regions || !list)
        return false;
    for (size_t i = 0; i < profile->n_processes; i++)
        profile_named_regions__init(&messages[i]);
    for (uint32_t number = 1; number <= count; number++)
        messages[state->regions[number].process - 1].n_regions++;
    for (size_t i = 0; i < profile->n_processes; i++) {
        messages[i].regions = list;
        list += messages[i].n_regions;
        messages[i].n_regions = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        ProfileNamedRegions *message = &messages[state->regions[i + 1].process - 1];

        describe_region(state, &state->regions[i + 1], &regions[i]);
        message->regions[message->n_regions++] = &regions[i];
    }
    for (size_t i = 0; i < profile->n_processes; i++) {
        messages[i].calls_dropped = state->processes[i + 1].details.region_calls_dropped;
        messages[i].calls_unmatched = state->processes[i + 1].details.region_calls_unmatched;
        if (extension_add(&profile->processes[i]->base, &messages[i].base, arena) < 0)
            return false;
    }
    return true;
}

struct placed {
    uint64_t cpu_us;
    uint64_t blocked_us;
};

/* Empties the mark's entry, and tells what it held and what the others do. */
static void take_out_mark(const struct state *state, ProfileThread *thread, struct placed *stopped,
                          struct placed *kept)
{
    uint32_t call = 0;

    for (size_t i = 0; i < thread->n_call_step; i++) {
        bool is_mark = catalog_is_stopped(state, call += thread->call_step[i]);
        struct placed *sum = is_mark ? stopped : kept;

        sum->cpu_us += thread->call_cpu_us[i];
        sum->blocked_us += thread->call_blocked_us[i];
        if (is_mark)
            thread->call_cpu_us[i] = thread->call_blocked_us[i] = 0;
    }
}

static double share_of(uint64_t part, uint64_t rest, double otherwise)
{
    return part + rest > 0 ? (double)part / (double)(part + rest) : otherwise;
}

static uint64_t scaled(uint64_t us, double share)
{
    return (uint64_t)((double)us * share);
}

/* Time at no known place, and the wait for a core, may be from either side of a stop. A main thread
 * lives as long as its process, so the stop's length tells how much of them is left; in the others
 * they are divided like the time at known places. */
static void leave_out_of_thread(const struct state *state, const ProfileProcess *process,
                                ProfileThread *thread)
{
    uint64_t life_us = process->end_us - process->start_us;
    double sampled_share = share_of(life_us - process->stopped_us, process->stopped_us, 1);
    struct placed stopped = {0};
    struct placed kept = {0};
    uint64_t cpu_us;
    uint64_t loose_us;
    uint64_t kept_loose_us;

    take_out_mark(state, thread, &stopped, &kept);
    cpu_us = kept.cpu_us
             + scaled(excess(thread->cpu_us, kept.cpu_us + stopped.cpu_us),
                      share_of(kept.cpu_us, stopped.cpu_us, sampled_share));
    loose_us = excess(thread->wall_us, thread->cpu_us + kept.blocked_us + stopped.blocked_us);
    if (thread == process->threads[0])
        kept_loose_us = lesser(
            loose_us, excess(thread->wall_us, process->stopped_us + cpu_us + kept.blocked_us));
    else
        kept_loose_us =
            scaled(loose_us, share_of(kept.cpu_us + kept.blocked_us,
                                      stopped.cpu_us + stopped.blocked_us, sampled_share));
    thread->core_wait_us =
        lesser(scaled(thread->core_wait_us, share_of(kept_loose_us, loose_us - kept_loose_us, 0)),
               kept_loose_us);
    thread->stopped_cpu_us = excess(thread->cpu_us, cpu_us);
    thread->cpu_us = cpu_us;
    thread->wall_us = cpu_us + kept.blocked_us + kept_loose_us;
}

static bool leave_out_of_timeline(const struct state *state, ProfileTimeline *timeline,
                                  struct arena *arena)
{
    uint32_t *ticks = arena_array(arena, timeline->n_ticks, sizeof *ticks);

    if (!ticks)
        return false;
    for (size_t i = 0; i < timeline->n_ticks; i++)
        ticks[i] = catalog_is_stopped(state, timeline->ticks[i] / 2) ? 0 : timeline->ticks[i];
    timeline->ticks = ticks;
    return true;
}

static void uncount_samples(const struct state *state, NodeProfile *profile)
{
    for (uint32_t number = 1; number <= state_count(state, TABLE_THREADS); number++) {
        const struct thread_row *row = &state->threads[number];
        ProfileThread *thread = profile->processes[row->process - 1]->threads[row->slot];

        thread->samples = greater(excess(thread->samples, row->stopped_samples), row->cut);
    }
}

bool annotations_describe(const struct state *state, NodeProfile *profile, struct arena *arena)
{
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct process_details *row = &state->processes[i + 1].details;
        ProfileProcess *process = profile->processes[i];

        process->stopped_us = lesser(row->stopped_us, process->end_us - process->start_us);
        if (process->stopped_us == 0)
            continue;
        for (size_t k = 0; k < process->n_threads; k++)
            leave_out_of_thread(state, process, process->threads[k]);
        if (process->timeline && !leave_out_of_timeline(state, process->timeline, arena))
            return false;
    }
    uncount_samples(state, profile);
    return add_regions(state, profile, arena);
}
