#include "analysis/sections/regions/regions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"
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

struct process_regions {
    struct named_time *times;
    size_t count;
    double calls_dropped;
    double calls_unmatched;
};

static struct process_regions *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_REGIONS);
}

static bool has_regions(const ProfileProcess *process)
{
    return extension_is_present(&process->base, &profile_named_regions__descriptor);
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    ProfileNamedRegions *message;
    bool sound;

    (void)profile;
    if (!has_regions(process))
        return true;
    message = extension_unpack(&process->base, &profile_named_regions__descriptor);
    sound = message && message->n_regions <= LIMIT_REGIONS;
    for (size_t i = 0; sound && i < message->n_regions; i++) {
        const ProfileNamedRegions__Region *region = message->regions[i];

        sound = region->total_us <= LIMIT_DURATION_US && region->self_us <= region->total_us
                && region->other_threads_us <= LIMIT_DURATION_US * LIMIT_THREADS;
    }
    extension_destroy(message);
    return sound;
}

static int keep_regions(struct analysis *analysis, const ProfileNamedRegions *message,
                        struct process_regions *data)
{
    data->calls_dropped = (double)message->calls_dropped;
    data->calls_unmatched = (double)message->calls_unmatched;
    data->times = arena_array(&analysis->arena, message->n_regions, sizeof *data->times);
    if (!data->times)
        return -1;
    for (size_t i = 0; i < message->n_regions; i++) {
        const ProfileNamedRegions__Region *region = message->regions[i];

        data->times[data->count++] = (struct named_time){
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

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileNamedRegions *message;
    int result;

    if (!has_regions(digestion->process))
        return 0;
    message = extension_unpack(&digestion->process->base, &profile_named_regions__descriptor);
    result = message ? keep_regions(analysis, message, data_of(digestion->record)) : -1;
    extension_destroy(message);
    return result;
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

struct region_tallies {
    struct tally calls;
    struct tally total;
    struct tally self;
};

static void tally_rank(struct region_tallies *tallies, const struct named_time *time, uint32_t rank)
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
    struct region_tallies tallies = {0};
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
    struct named_regions *regions = run->sections[SECTION_REGIONS];
    size_t names = 0;

    qsort(times, count, sizeof *times, order_by_name_and_rank);
    for (size_t i = 0; i < count; i++)
        names += i == 0 || times[i].name != times[i - 1].name;
    regions->rows = arena_array(arena, names, sizeof *regions->rows);
    if (!regions->rows)
        return -1;
    for (const struct named_time *next = times; next < times + count;)
        regions->rows[regions->count++] = merge_region(run, &next, times + count);
    qsort(regions->rows, names, sizeof *regions->rows, order_by_time);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct named_regions *regions = run->sections[SECTION_REGIONS];
    VECTOR(struct named_time) times = {0};
    int result = 0;

    for (uint32_t member = 0; member < run->ranks_reported; member++) {
        struct process_regions *data = data_of(run->processes[member]);

        regions->calls_dropped += data->calls_dropped;
        regions->calls_unmatched += data->calls_unmatched;
        for (size_t i = 0; i < data->count; i++) {
            data->times[i].member = member;
            result |= vector_push(&times, data->times[i]);
        }
    }
    if (result == 0 && times.count > 0)
        result = merge_regions(&analysis->arena, times.items, times.count, run);
    vector_release(&times);
    return result;
}

static json_t *region_to_json(const struct run *run, const struct named_region_row *row)
{
    double whole_s = run->time_s + fmax(0, run->core_wait_s);
    struct fields fields = {json_object()};

    put_json(&fields, "name", json_string(row->name));
    put_spread(&fields, "calls", &row->calls);
    put_spread(&fields, "total_s", &row->total_s);
    put_spread(&fields, "self_s", &row->self_s);
    /* After a stop the whole is an estimate, and may fall just short of a region that spans it. */
    put_figure(&fields, "share_pct",
               whole_s > 0 ? fmin(100, 100 * row->total_s.mean / whole_s) : NAN);
    put_figure(&fields, "imbalance_s", row->imbalance.seconds);
    put_figure(&fields, "imbalance_pct", row->imbalance.pct);
    put_amount(&fields, "other_threads_calls", row->other_threads_calls);
    put_figure(&fields, "other_threads_s", row->other_threads_s);
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct named_regions *regions = named_regions_of(view->run);
    size_t count = lesser(regions->count, view->bounds->functions);
    struct fields list = {json_array()};

    for (size_t i = 0; i < count; i++)
        put_item(&list, region_to_json(view->run, &regions->rows[i]));
    put_json(object, "named_regions", list.json);
    put_count(object, "named_regions_omitted", regions->count - count);
    put_amount(object, "region_calls_dropped", regions->calls_dropped);
    put_amount(object, "region_calls_unmatched", regions->calls_unmatched);
}

const struct section regions_section = {
    .name = "regions",
    .extension = &profile_named_regions__descriptor,
    .process_size = sizeof(struct process_regions),
    .run_size = sizeof(struct named_regions),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .text = &regions_text,
};
