#include "analysis/sections/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"

#define PREFETCH_RANKS 8UL

enum amount {
    AMOUNT_RSS,
    AMOUNT_READ,
    AMOUNT_WRITTEN,
    AMOUNTS
};

struct slice {
    uint32_t function; /* that had the most ticks */
    uint8_t function_ticks;
    uint8_t ticks[ACTIVITY_COUNT];
    uint8_t amounts[AMOUNTS]; /* in units of the timeline's */
};

struct process_timeline {
    uint64_t slice_us;
    float unit_kib[AMOUNTS];
    uint32_t count;
    bool io_known;
    struct slice slices[];
};

/* A process has a pointer to its timeline, or NULL. */
static struct process_timeline **data_of(const struct process_record *process)
{
    return process_data(process, SECTION_TIMELINE);
}

static bool timeline_is_sound(const ProfileTimeline *timeline, size_t calls)
{
    size_t marks = (timeline->n_ticks + TICKS_PER_MARK - 1) / TICKS_PER_MARK;

    for (size_t i = 0; i < timeline->n_ticks; i++) {
        if (timeline->ticks[i] / 2 > calls)
            return false;
    }
    for (size_t i = 0; i < timeline->n_worker_ticks; i++) {
        if (timeline->worker_ticks[i] > calls)
            return false;
    }
    return timeline->tick_us > 0 && timeline->tick_us <= LIMIT_DURATION_US
           && timeline->n_ticks <= LIMIT_TICKS && timeline->n_rss_kib == marks
           && timeline->n_read_kib == marks && timeline->n_written_kib == marks;
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    return !process->timeline || timeline_is_sound(process->timeline, profile->n_call_parent);
}

/* A main thread's wait for its workers gives way to what one of them did, as in the rank's time. */
static uint32_t tick_at(const struct digestion *digestion, const struct known_function *functions,
                        size_t index)
{
    const ProfileTimeline *timeline = digestion->process->timeline;
    struct threads_view view = {digestion->process, digestion->calls, functions};
    uint32_t tick = timeline->ticks[index];

    if (digestion->record->delegation.seconds == 0 || tick % 2 == 0
        || !delegation_may_replace(&view, tick / 2))
        return tick;
    if (index >= timeline->n_worker_ticks || timeline->worker_ticks[index] == 0)
        return tick;
    return timeline->worker_ticks[index] * 2;
}

static void count_ticks(struct analysis *analysis, const struct digestion *digestion, size_t index,
                        uint32_t *votes, struct slice *slice)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    const ProfileTimeline *timeline = digestion->process->timeline;
    uint32_t seen[TICKS_PER_MARK] = {0};

    for (size_t i = 0; i < TICKS_PER_MARK && index * TICKS_PER_MARK + i < timeline->n_ticks; i++) {
        uint32_t tick = tick_at(digestion, functions, index * TICKS_PER_MARK + i);
        uint32_t function = digestion->calls[digestion->calls[tick / 2].charged].function;

        if (tick == 0)
            continue;
        slice->ticks[activity_of(functions[function].group, tick % 2)]++;
        seen[i] = function;
        if (function && ++votes[function] > slice->function_ticks) {
            slice->function = function;
            slice->function_ticks++;
        }
    }
    for (size_t i = 0; i < TICKS_PER_MARK; i++)
        votes[seen[i]] = 0;
}

static double amount_at(const ProfileTimeline *timeline, enum amount amount, size_t index)
{
    const uint64_t *so_far = amount == AMOUNT_READ ? timeline->read_kib : timeline->written_kib;

    if (amount == AMOUNT_RSS)
        return (double)timeline->rss_kib[index];
    return fmax(0, (double)so_far[index] - (index > 0 ? (double)so_far[index - 1] : 0));
}

static void scale_amounts(const ProfileTimeline *from, enum amount amount,
                          struct process_timeline *to)
{
    double most = 0;

    for (size_t i = 0; i < to->count; i++)
        most = fmax(most, amount_at(from, amount, i));
    to->unit_kib[amount] = (float)(most / UINT8_MAX);
    for (size_t i = 0; most > 0 && i < to->count; i++)
        to->slices[i].amounts[amount] =
            (uint8_t)lround(amount_at(from, amount, i) / most * UINT8_MAX);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileTimeline *ticks = digestion->process->timeline;
    uint32_t *votes = analysis_scratch(analysis);
    struct process_timeline *timeline;

    if (!ticks || ticks->n_ticks == 0)
        return 0;
    timeline = arena_array(&analysis->arena, 1,
                           sizeof *timeline + ticks->n_rss_kib * sizeof(struct slice));
    if (!timeline || !votes)
        return -1;
    timeline->slice_us = ticks->tick_us * TICKS_PER_MARK;
    timeline->count = (uint32_t)ticks->n_rss_kib;
    for (size_t i = 0; i < timeline->count; i++)
        count_ticks(analysis, digestion, i, votes, &timeline->slices[i]);
    for (int amount = 0; amount < AMOUNTS; amount++)
        scale_amounts(ticks, (enum amount)amount, timeline);
    timeline->io_known = digestion->process->io_known;
    *data_of(digestion->record) = timeline;
    return 0;
}

/* One slice of the run, in the making. */
struct moment {
    uint64_t from_us;
    uint64_t length_us;
    struct tally parts[ACTIVITY_COUNT];
    struct tally amounts[AMOUNTS];
    uint32_t *votes; /* by function */
    uint32_t leading;
};

/* A rank that ended early has finer slices, of which several fall into one of the run's. */
static void add_rank(struct moment *moment, const struct process_timeline *timeline, uint32_t rank)
{
    uint64_t end_us = moment->from_us + moment->length_us;
    double ticks[ACTIVITY_COUNT + 1] = {0}; /* the last is their sum */
    double kib[AMOUNTS] = {0};

    for (uint64_t i = (moment->from_us + timeline->slice_us - 1) / timeline->slice_us;
         i < timeline->count && i * timeline->slice_us < end_us; i++) {
        const struct slice *slice = &timeline->slices[i];

        for (int part = 0; part < ACTIVITY_COUNT; part++) {
            ticks[part] += slice->ticks[part];
            ticks[ACTIVITY_COUNT] += slice->ticks[part];
        }
        for (int amount = 0; amount < AMOUNTS; amount++) {
            double value = slice->amounts[amount] * (double)timeline->unit_kib[amount];

            kib[amount] = amount == AMOUNT_RSS ? fmax(kib[amount], value) : kib[amount] + value;
        }
        moment->votes[slice->function] += slice->function_ticks;
        if (moment->votes[slice->function] > moment->votes[moment->leading])
            moment->leading = slice->function;
    }
    for (int part = 0; part < ACTIVITY_COUNT && ticks[ACTIVITY_COUNT] > 0; part++)
        tally_add(&moment->parts[part], 100 * ticks[part] / ticks[ACTIVITY_COUNT], rank);
    for (int amount = 0; amount < AMOUNTS && ticks[ACTIVITY_COUNT] > 0; amount++) {
        if (amount == AMOUNT_RSS ? kib[amount] > 0 : timeline->io_known)
            tally_add(&moment->amounts[amount], kib[amount], rank);
    }
}

static struct spread spread_of(const struct tally *tally)
{
    return tally_spread(tally, tally->count);
}

static struct timeline_row row_of(const struct moment *moment,
                                  const struct known_function *functions)
{
    struct timeline_row row = {
        .ranks = (uint32_t)moment->parts[0].count,
        .function = moment->leading ? functions[moment->leading].name : "",
        .rss_kib = spread_of(&moment->amounts[AMOUNT_RSS]),
        .read_kib = spread_of(&moment->amounts[AMOUNT_READ]),
        .written_kib = spread_of(&moment->amounts[AMOUNT_WRITTEN]),
    };

    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        row.activity_pct[activity] = spread_of(&moment->parts[activity]);
    return row;
}

static void clear_votes(const struct run *run, const struct moment *moment, size_t functions)
{
    if (functions < run->ranks_reported) {
        memset(moment->votes, 0, functions * sizeof *moment->votes);
        return;
    }
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_timeline *timeline = *data_of(run->processes[i]);

        for (uint64_t k = timeline ? moment->from_us / timeline->slice_us : 0;
             timeline && k < timeline->count
             && k * timeline->slice_us < moment->from_us + moment->length_us;
             k++)
            moment->votes[timeline->slices[k].function] = 0;
    }
}

/* With many ranks, nearly all of the merge is a wait for memory. */
static void prefetch_rank_after(const struct run *run, struct process_timeline *const *timelines,
                                size_t rank, size_t slice)
{
    const struct process_timeline *ahead =
        rank + PREFETCH_RANKS < run->ranks_reported ? timelines[rank + PREFETCH_RANKS] : NULL;

    if (ahead) {
        __builtin_prefetch(ahead);
        __builtin_prefetch((const char *)ahead + sizeof *ahead + slice * sizeof(struct slice));
    }
}

/* `timelines` has one for each rank, or NULL. */
static int merge_slices(struct analysis *analysis, struct process_timeline *const *timelines,
                        uint64_t slice_us, uint64_t span_us, struct run *run)
{
    struct timeline *merged = run->sections[SECTION_TIMELINE];
    uint32_t *votes = analysis_scratch(analysis);

    merged->slice_s = seconds_of(slice_us);
    merged->count = (span_us + slice_us - 1) / slice_us;
    merged->rows = arena_array(&analysis->arena, merged->count, sizeof *merged->rows);
    if (!merged->rows || !votes)
        return -1;
    for (size_t index = 0; index < merged->count; index++) {
        struct moment moment = {.from_us = index * slice_us, .length_us = slice_us, .votes = votes};

        for (size_t i = 0; i < run->ranks_reported; i++) {
            prefetch_rank_after(run, timelines, i, index);
            if (timelines[i])
                add_rank(&moment, timelines[i], run->rank_rows[i].rank);
        }
        merged->rows[index] = row_of(&moment, catalog_functions(analysis->catalog));
        clear_votes(run, &moment, catalog_function_count(analysis->catalog));
    }
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct process_timeline **timelines =
        calloc(run->ranks_reported, sizeof(struct process_timeline *));
    uint64_t slice_us = 0;
    uint64_t span_us = 0;
    int result;

    if (!timelines)
        return -1;
    /* Slices count from each process's start, which says nothing of tasks that take turns. */
    for (size_t i = 0; run->kind != RUN_TASKS && i < run->ranks_reported; i++) {
        timelines[i] = *data_of(run->processes[i]);
        if (timelines[i]) {
            slice_us = greater(slice_us, timelines[i]->slice_us);
            span_us = greater(span_us, timelines[i]->slice_us * timelines[i]->count);
        }
    }
    result = slice_us > 0 ? merge_slices(analysis, timelines, slice_us, span_us, run) : 0;
    free(timelines);
    return result;
}

const struct section timeline_section = {
    .name = "timeline",
    .process_size = sizeof(struct process_timeline *),
    .run_size = sizeof(struct timeline),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = timeline_to_json,
    .text = &timeline_text,
};
