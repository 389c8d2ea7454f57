#include "analysis/sections/timeline/timeline.h"

#include <math.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"

#define MOST_SLICES (LIMIT_TICKS / TICKS_PER_MARK)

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

    if (tick % 2 == 0 || !delegation_may_replace(&view, tick / 2))
        return tick;
    if (index >= timeline->n_worker_ticks || timeline->worker_ticks[index] == 0)
        return tick;
    return timeline->worker_ticks[index] * 2;
}

/* Which tick comes next cannot be foreseen, so the loop has next to no branch on that. */
static struct slice count_ticks(const struct digestion *digestion,
                                const struct known_function *functions, size_t first,
                                uint32_t *votes)
{
    const struct charged_call *calls = digestion->calls;
    size_t count = lesser(TICKS_PER_MARK, digestion->process->timeline->n_ticks - first);
    const uint32_t *ticks = digestion->process->timeline->ticks + first;
    bool delegates = digestion->record->delegation.seconds > 0;
    uint32_t seen[TICKS_PER_MARK] = {0};
    uint32_t leading = 0;
    uint32_t most = 0;
    struct slice slice = {0};

    for (size_t i = 0; i < count; i++) {
        uint32_t tick = delegates ? tick_at(digestion, functions, first + i) : ticks[i];
        uint32_t function = calls[calls[tick / 2].charged].function;
        uint32_t its_votes;

        if (tick == 0)
            continue;
        slice.ticks[activity_of(functions[function].group, tick % 2)]++;
        seen[i] = function;
        its_votes = votes[function] += function != 0;
        leading = its_votes > most ? function : leading;
        most = its_votes > most ? its_votes : most;
    }
    for (size_t i = 0; i < TICKS_PER_MARK; i++)
        votes[seen[i]] = 0;
    slice.function = leading;
    slice.function_ticks = (uint8_t)most;
    return slice;
}

static uint64_t amount_at(const ProfileTimeline *timeline, enum amount amount, size_t index)
{
    const uint64_t *so_far = amount == AMOUNT_READ ? timeline->read_kib : timeline->written_kib;

    if (amount == AMOUNT_RSS)
        return timeline->rss_kib[index];
    return excess(so_far[index], index > 0 ? so_far[index - 1] : 0);
}

static void scale_amounts(const ProfileTimeline *from, enum amount amount,
                          struct process_timeline *to)
{
    uint64_t most = 0;

    for (size_t i = 0; i < to->count; i++)
        most = greater(most, amount_at(from, amount, i));
    to->unit_kib[amount] = (float)((double)most / UINT8_MAX);
    for (size_t i = 0; most > 0 && i < to->count; i++)
        to->slices[i].amounts[amount] =
            (uint8_t)lround((double)amount_at(from, amount, i) / (double)most * UINT8_MAX);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileTimeline *ticks = digestion->process->timeline;
    const struct known_function *functions = catalog_functions(analysis->catalog);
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
        timeline->slices[i] = count_ticks(digestion, functions, i * TICKS_PER_MARK, votes);
    for (int amount = 0; amount < AMOUNTS; amount++)
        scale_amounts(ticks, (enum amount)amount, timeline);
    timeline->io_known = digestion->process->io_known;
    *data_of(digestion->record) = timeline;
    return 0;
}

/* One slice of the run, in the making. */
struct moment {
    struct tally parts[ACTIVITY_COUNT];
    struct tally amounts[AMOUNTS];
    uint32_t leading;
    uint32_t leading_votes;
};

/* A function that led in some slice of some rank. */
struct candidate {
    uint32_t function;
    uint32_t votes[MOST_SLICES];
};

/* It goes rank by rank, since with many ranks any other order is one long wait for memory. */
struct merger {
    uint64_t slice_us;
    struct moment moments[MOST_SLICES];
    uint32_t *places; /* by function: its index in candidates, plus one */
    VECTOR(struct candidate) candidates;
};

static int vote(struct merger *merger, size_t index, const struct slice *slice)
{
    struct moment *moment = &merger->moments[index];
    uint32_t *place = &merger->places[slice->function];
    uint32_t *votes;

    if (!*place) {
        if (vector_push(&merger->candidates, (struct candidate){.function = slice->function}) < 0)
            return -1;
        *place = merger->candidates.count;
    }
    votes = &merger->candidates.items[*place - 1].votes[index];
    *votes += slice->function_ticks;
    if (*votes > moment->leading_votes) {
        moment->leading = slice->function;
        moment->leading_votes = *votes;
    }
    return 0;
}

/* Adds those of a rank's slices that fall into the moment. */
static void add_slices(struct moment *moment, const struct process_timeline *timeline, size_t first,
                       size_t end, uint32_t rank)
{
    uint32_t ticks[ACTIVITY_COUNT] = {0};
    uint32_t all_ticks = 0;
    uint32_t units[AMOUNTS] = {0};

    for (const struct slice *slice = &timeline->slices[first]; slice < &timeline->slices[end];
         slice++) {
        for (int part = 0; part < ACTIVITY_COUNT; part++) {
            ticks[part] += slice->ticks[part];
            all_ticks += slice->ticks[part];
        }
        units[AMOUNT_RSS] = (uint32_t)greater(units[AMOUNT_RSS], slice->amounts[AMOUNT_RSS]);
        units[AMOUNT_READ] += slice->amounts[AMOUNT_READ];
        units[AMOUNT_WRITTEN] += slice->amounts[AMOUNT_WRITTEN];
    }
    if (all_ticks == 0)
        return;
    for (int part = 0; part < ACTIVITY_COUNT; part++)
        tally_add(&moment->parts[part], 100.0 * ticks[part] / all_ticks, rank);
    for (int amount = 0; amount < AMOUNTS; amount++) {
        double kib = units[amount] * (double)timeline->unit_kib[amount];

        if (amount == AMOUNT_RSS ? kib > 0 : timeline->io_known)
            tally_add(&moment->amounts[amount], kib, rank);
    }
}

/* A rank that ended early has finer slices, of which several fall into one of the run's. */
static int add_rank(struct merger *merger, const struct process_timeline *timeline, uint32_t rank)
{
    size_t next = 0;

    for (size_t index = 0; next < timeline->count; index++) {
        uint64_t end_us = (index + 1) * merger->slice_us;
        size_t first = next;

        for (; next < timeline->count && next * timeline->slice_us < end_us; next++) {
            if (vote(merger, index, &timeline->slices[next]) < 0)
                return -1;
        }
        add_slices(&merger->moments[index], timeline, first, next, rank);
    }
    return 0;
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

static int add_ranks(struct merger *merger, const struct run *run)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < run->ranks_reported; i++) {
        const struct process_timeline *timeline = *data_of(run->processes[i]);

        if (timeline)
            result = add_rank(merger, timeline, run->rank_rows[i].rank);
    }
    for (size_t i = 0; i < merger->candidates.count; i++)
        merger->places[merger->candidates.items[i].function] = 0;
    vector_release(&merger->candidates);
    return result;
}

static int merge_slices(struct analysis *analysis, uint64_t slice_us, uint64_t span_us,
                        struct run *run)
{
    struct timeline *merged = run->sections[SECTION_TIMELINE];
    struct merger merger = {.slice_us = slice_us, .places = analysis_scratch(analysis)};

    merged->slice_s = seconds_of(slice_us);
    merged->count = (span_us + slice_us - 1) / slice_us;
    merged->rows = arena_array(&analysis->arena, merged->count, sizeof *merged->rows);
    if (!merged->rows || !merger.places || add_ranks(&merger, run) < 0)
        return -1;
    for (size_t i = 0; i < merged->count; i++)
        merged->rows[i] = row_of(&merger.moments[i], catalog_functions(analysis->catalog));
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    uint64_t slice_us = 0;
    uint64_t span_us = 0;

    /* Slices count from each process's start, which says nothing of tasks that take turns. */
    for (size_t i = 0; run->kind != RUN_TASKS && i < run->ranks_reported; i++) {
        const struct process_timeline *timeline = *data_of(run->processes[i]);

        if (timeline) {
            slice_us = greater(slice_us, timeline->slice_us);
            span_us = greater(span_us, timeline->slice_us * timeline->count);
        }
    }
    return slice_us > 0 ? merge_slices(analysis, slice_us, span_us, run) : 0;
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
