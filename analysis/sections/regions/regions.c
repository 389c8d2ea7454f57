/* What programs said through siteprof.h: the regions that they named, and the time for which they
 * stopped sampling. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"
#include "common/format/extension.h"

/* One region in one process. */
struct named_time {
    const char *name; /* equal names have equal pointers */
    uint32_t member;  /* set while a run is merged */
    double calls;
    double total_s;
    double self_s;
    double other_threads_calls;
    double other_threads_s;
};

static int keep_regions(struct analysis *analysis, const ProfileNamedRegions *process,
                        struct process_record *record)
{
    record->region_calls_dropped = (double)process->calls_dropped;
    record->region_calls_unmatched = (double)process->calls_unmatched;
    if (process->n_regions == 0)
        return 0;
    record->named_times =
        arena_array(&analysis->arena, process->n_regions, sizeof *record->named_times);
    if (!record->named_times)
        return -1;
    for (size_t i = 0; i < process->n_regions; i++) {
        const ProfileNamedRegions__Region *region = process->regions[i];

        record->named_times[record->named_time_count++] = (struct named_time){
            .name = catalog_text(analysis->catalog, region->name),
            .calls = (double)region->calls,
            .total_s = seconds_of(region->total_us),
            .self_s = seconds_of(region->self_us),
            .other_threads_calls = (double)region->other_threads_calls,
            .other_threads_s = seconds_of(region->other_threads_us),
        };
    }
    return 0;
}

int named_regions_of_process(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileNamedRegions *message =
        extension_unpack(&digestion->process->base, &profile_named_regions__descriptor);
    int result = message ? keep_regions(analysis, message, digestion->record) : -1;

    extension_destroy(message);
    return result;
}

static void merge_stops(const struct cohort *cohort, struct run *run)
{
    struct tally stopped = {0};

    for (size_t i = 0; i < cohort->count; i++) {
        const struct process_record *process = cohort->members[i];

        tally_add(&stopped, process->stopped_s, run->rank_rows[i].rank);
        run->stopped_cpu_s += process->stopped_cpu_s;
        run->region_calls_dropped += process->region_calls_dropped;
        run->region_calls_unmatched += process->region_calls_unmatched;
    }
    run->stopped_s = tally_spread(&stopped, stopped.count);
}

static int order_by_name_and_rank(const void *left, const void *right)
{
    const struct named_time *a = left;
    const struct named_time *b = right;

    return a->name == b->name ? ORDER(a->member, b->member) : strcmp(a->name, b->name);
}

static int order_by_time(const void *left, const void *right)
{
    const struct named_region_row *a = left;
    const struct named_region_row *b = right;

    return ORDER(b->total_s.mean, a->total_s.mean)
               ?: ORDER(b->other_threads_s, a->other_threads_s) ?: strcmp(a->name, b->name);
}

struct tallies {
    struct tally calls;
    struct tally total;
    struct tally self;
};

static void tally_rank(struct tallies *tallies, const struct named_time *time, uint32_t rank)
{
    tally_add(&tallies->calls, time->calls, rank);
    tally_add(&tallies->total, time->total_s, rank);
    tally_add(&tallies->self, time->self_s, rank);
}

/* Takes the times at `*next` that have its name and rank. Names that differ only in bytes that
 * cannot be printed have become one by now. */
static struct named_time take_rank(const struct named_time **next, const struct named_time *end)
{
    struct named_time sum = *(*next)++;

    for (; *next < end && order_by_name_and_rank(*next, &sum) == 0; ++*next) {
        sum.calls += (*next)->calls;
        sum.total_s += (*next)->total_s;
        sum.self_s += (*next)->self_s;
        sum.other_threads_calls += (*next)->other_threads_calls;
        sum.other_threads_s += (*next)->other_threads_s;
    }
    return sum;
}

/* Of the ranks that never entered the region, the first stands for all. */
static struct named_region_row merge_region(const struct run *run, const struct named_time **next,
                                            const struct named_time *end)
{
    struct named_region_row row = {.name = (*next)->name};
    struct tallies tallies = {0};
    uint32_t member = 0;

    for (;;) {
        bool more = *next < end && (*next)->name == row.name;
        struct named_time time;

        if (member < (more ? (*next)->member : run->ranks_reported))
            tally_rank(&tallies, &(struct named_time){0}, run->rank_rows[member].rank);
        if (!more)
            break;
        time = take_rank(next, end);
        tally_rank(&tallies, &time, run->rank_rows[time.member].rank);
        row.other_threads_calls += time.other_threads_calls;
        row.other_threads_s += time.other_threads_s;
        member = time.member + 1;
    }
    row.calls = tally_spread(&tallies.calls, run->ranks_reported);
    row.total_s = tally_spread(&tallies.total, run->ranks_reported);
    row.self_s = tally_spread(&tallies.self, run->ranks_reported);
    row.imbalance = imbalance_of(&row.total_s, &(struct sampling){.ranks = run->ranks_reported});
    return row;
}

static int merge_regions(struct arena *arena, struct named_time *times, size_t count,
                         struct run *run)
{
    size_t names = 0;

    qsort(times, count, sizeof *times, order_by_name_and_rank);
    for (size_t i = 0; i < count; i++)
        names += i == 0 || times[i].name != times[i - 1].name;
    run->named_regions = arena_array(arena, names, sizeof *run->named_regions);
    if (!run->named_regions)
        return -1;
    for (const struct named_time *next = times; next < times + count;)
        run->named_regions[run->named_region_count++] = merge_region(run, &next, times + count);
    qsort(run->named_regions, names, sizeof *run->named_regions, order_by_time);
    return 0;
}

int named_regions_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    struct named_time *times;
    size_t count = 0;
    int result;

    merge_stops(cohort, run);
    for (size_t i = 0; i < cohort->count; i++)
        count += cohort->members[i]->named_time_count;
    if (count == 0)
        return 0;
    if (!(times = calloc(count, sizeof *times)))
        return -1;
    count = 0;
    for (size_t i = 0; i < cohort->count; i++) {
        for (size_t k = 0; k < cohort->members[i]->named_time_count; k++) {
            times[count] = cohort->members[i]->named_times[k];
            times[count++].member = (uint32_t)i;
        }
    }
    result = merge_regions(&analysis->arena, times, count, run);
    free(times);
    return result;
}
