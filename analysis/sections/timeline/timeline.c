/* Cuts each process's ticks into slices of a dozen bytes, and merges those into a run's timeline.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/records.h"

#define PREFETCH_RANKS 8UL

enum part {
    PART_COMPUTE,
    PART_MPI,
    PART_IO,
    PART_IDLE,
    PARTS
};

enum amount {
    AMOUNT_RSS,
    AMOUNT_READ,
    AMOUNT_WRITTEN,
    AMOUNTS
};

struct slice {
    uint32_t function; /* that had the most ticks */
    uint8_t function_ticks;
    uint8_t ticks[PARTS];
    uint8_t amounts[AMOUNTS]; /* in units of the timeline's */
};

struct timeline {
    uint64_t slice_us;
    float unit_kib[AMOUNTS];
    uint32_t count;
    struct slice slices[];
};

static enum part part_of(enum group group, bool blocked)
{
    if (group == GROUP_MPI || group == GROUP_IO)
        return group == GROUP_MPI ? PART_MPI : PART_IO;
    return blocked ? PART_IDLE : PART_COMPUTE;
}

static void count_ticks(struct analysis *analysis, const struct digestion *digestion, size_t index,
                        uint32_t *votes, struct slice *slice)
{
    const struct known_function *functions = catalog_functions(analysis->catalog);
    const ProfileTimeline *timeline = digestion->process->timeline;
    uint32_t seen[TICKS_PER_MARK] = {0};

    for (size_t i = 0; i < TICKS_PER_MARK && index * TICKS_PER_MARK + i < timeline->n_ticks; i++) {
        uint32_t tick = timeline->ticks[index * TICKS_PER_MARK + i];
        uint32_t function = digestion->calls[digestion->calls[tick / 2].charged].function;

        if (tick == 0)
            continue;
        slice->ticks[part_of(functions[function].group, tick % 2)]++;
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

static void scale_amounts(const ProfileTimeline *from, enum amount amount, struct timeline *to)
{
    double most = 0;

    for (size_t i = 0; i < to->count; i++)
        most = fmax(most, amount_at(from, amount, i));
    to->unit_kib[amount] = (float)(most / UINT8_MAX);
    for (size_t i = 0; most > 0 && i < to->count; i++)
        to->slices[i].amounts[amount] =
            (uint8_t)lround(amount_at(from, amount, i) / most * UINT8_MAX);
}

int timeline_of_process(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileTimeline *ticks = digestion->process->timeline;
    uint32_t *votes = analysis_scratch(analysis);
    struct timeline *timeline;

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
    digestion->record->timeline = timeline;
    return 0;
}

/* One slice of the run, in the making. */
struct moment {
    uint64_t from_us;
    uint64_t length_us;
    struct tally parts[PARTS];
    struct tally amounts[AMOUNTS];
    uint32_t *votes; /* by function */
    uint32_t leading;
};

/* A rank that ended early has finer slices, of which several fall into one of the run's. */
static void add_rank(struct moment *moment, const struct process_record *process, uint32_t rank)
{
    const struct timeline *timeline = process->timeline;
    uint64_t end_us = moment->from_us + moment->length_us;
    double ticks[PARTS + 1] = {0}; /* the last is their sum */
    double kib[AMOUNTS] = {0};

    for (uint64_t i = (moment->from_us + timeline->slice_us - 1) / timeline->slice_us;
         i < timeline->count && i * timeline->slice_us < end_us; i++) {
        const struct slice *slice = &timeline->slices[i];

        for (int part = 0; part < PARTS; part++) {
            ticks[part] += slice->ticks[part];
            ticks[PARTS] += slice->ticks[part];
        }
        for (int amount = 0; amount < AMOUNTS; amount++) {
            double value = slice->amounts[amount] * (double)timeline->unit_kib[amount];

            kib[amount] = amount == AMOUNT_RSS ? fmax(kib[amount], value) : kib[amount] + value;
        }
        moment->votes[slice->function] += slice->function_ticks;
        if (moment->votes[slice->function] > moment->votes[moment->leading])
            moment->leading = slice->function;
    }
    for (int part = 0; part < PARTS && ticks[PARTS] > 0; part++)
        tally_add(&moment->parts[part], 100 * ticks[part] / ticks[PARTS], rank);
    for (int amount = 0; amount < AMOUNTS && ticks[PARTS] > 0; amount++) {
        if (amount == AMOUNT_RSS ? kib[amount] > 0 : !isnan(process->row.read_bytes))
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
    return (struct timeline_row){
        .ranks = (uint32_t)moment->parts[0].count,
        .function = moment->leading ? functions[moment->leading].name : "",
        .compute_pct = spread_of(&moment->parts[PART_COMPUTE]),
        .mpi_pct = spread_of(&moment->parts[PART_MPI]),
        .io_pct = spread_of(&moment->parts[PART_IO]),
        .idle_pct = spread_of(&moment->parts[PART_IDLE]),
        .rss_kib = spread_of(&moment->amounts[AMOUNT_RSS]),
        .read_kib = spread_of(&moment->amounts[AMOUNT_READ]),
        .written_kib = spread_of(&moment->amounts[AMOUNT_WRITTEN]),
    };
}

static void clear_votes(const struct cohort *cohort, const struct moment *moment, size_t functions)
{
    if (functions < cohort->count) {
        memset(moment->votes, 0, functions * sizeof *moment->votes);
        return;
    }
    for (size_t i = 0; i < cohort->count; i++) {
        const struct timeline *timeline = cohort->members[i]->timeline;

        for (uint64_t k = timeline ? moment->from_us / timeline->slice_us : 0;
             timeline && k < timeline->count
             && k * timeline->slice_us < moment->from_us + moment->length_us;
             k++)
            moment->votes[timeline->slices[k].function] = 0;
    }
}

/* With many ranks, nearly all of the merge is a wait for memory. */
static void prefetch_ranks_after(const struct cohort *cohort, size_t rank, size_t slice)
{
    const struct timeline *near;
    const struct process_record *far;

    if (rank + 2 * PREFETCH_RANKS >= cohort->count)
        return;
    far = cohort->members[rank + 2 * PREFETCH_RANKS];
    near = cohort->members[rank + PREFETCH_RANKS]->timeline;
    __builtin_prefetch(&far->timeline);
    __builtin_prefetch(&far->row.read_bytes);
    if (near) {
        __builtin_prefetch(near);
        __builtin_prefetch((const char *)near + sizeof *near + slice * sizeof(struct slice));
    }
}

int timeline_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run)
{
    uint32_t *votes = analysis_scratch(analysis);
    uint64_t slice_us = 0;
    uint64_t span_us = 0;

    for (size_t i = 0; i < cohort->count; i++) {
        const struct timeline *timeline = cohort->members[i]->timeline;

        if (timeline && timeline->slice_us > slice_us)
            slice_us = timeline->slice_us;
        if (timeline && timeline->slice_us * timeline->count > span_us)
            span_us = timeline->slice_us * timeline->count;
    }
    if (slice_us == 0)
        return 0;
    run->slice_s = seconds_of(slice_us);
    run->timeline_count = (span_us + slice_us - 1) / slice_us;
    run->timeline = arena_array(&analysis->arena, run->timeline_count, sizeof *run->timeline);
    if (!run->timeline || !votes)
        return -1;
    for (size_t index = 0; index < run->timeline_count; index++) {
        struct moment moment = {.from_us = index * slice_us, .length_us = slice_us, .votes = votes};

        for (size_t i = 0; i < cohort->count; i++) {
            prefetch_ranks_after(cohort, i, index);
            if (cohort->members[i]->timeline)
                add_rank(&moment, cohort->members[i], run->rank_rows[i].rank);
        }
        run->timeline[index] = row_of(&moment, catalog_functions(analysis->catalog));
        clear_votes(cohort, &moment, catalog_function_count(analysis->catalog));
    }
    return 0;
}
