#include "sampler/collector/probes/timeline/timeline.h"

#include <string.h>

#include "common/base/clock.h"
#include "sampler/collector/probes/resources/resources.h"
#include "sampler/collector/probes/stacks/stacks.h"

#define FIRST_TICK_NS (10 * NS_PER_MS)
#define EXTENT_SHIFT 16
#define SAMPLES_MAX 1024

/* A script of countless commands must leave rows for the program that matters. */
#define ROWS_FOR_ANYONE 512
#define LONG_LIFE_NS (5 * NS_PER_S)
#define ROWS_MAX 1536

#define TIMELINE_MARKS (LIMIT_TICKS / TICKS_PER_MARK)

struct timeline_bank {
    uint32_t ticks[LIMIT_TICKS];
    uint64_t rss_kib[TIMELINE_MARKS];
    uint64_t read_kib[TIMELINE_MARKS];
    uint64_t written_kib[TIMELINE_MARKS];
};

/* A full bank is thinned into the other one, and one store of `extent` switches over. */
struct stored_timeline {
    uint32_t process;
    _Atomic uint32_t extent; /* halvings << 16 | ticks; the bank in use is halvings % 2 */
    struct timeline_bank banks[2];
};

/* The main thread's samples since the last update. Only one process is read at a time. */
struct recent_samples {
    size_t count;
    uint32_t calls[SAMPLES_MAX];
    uint64_t cpu_ns_so_far[SAMPLES_MAX];
};

struct timeline_memory {
    int64_t blocked_ns; /* of the main thread, as far as the timeline has it */
};

/* What one round has to add. */
struct timeline_round {
    const struct recent_samples *recent;
    uint64_t blocked_ns;
    uint32_t blocked_tick; /* for that time */
    uint32_t latest_tick;  /* for a round with no time at all */
    uint64_t rss_kib;
    uint64_t read_kib;
    uint64_t written_kib;
};

static uint64_t timeline_key(const void *row)
{
    return ((const struct stored_timeline *)row)->process;
}

static uint64_t recent_cpu_ns(const struct recent_samples *recent)
{
    return recent->count ? recent->cpu_ns_so_far[recent->count - 1] : 0;
}

static void add_sample(const struct active_probe *self, struct watch *watch,
                       const struct cpu_sample *sample)
{
    struct recent_samples *recent = self->node;
    uint64_t so_far_ns = recent_cpu_ns(recent) + sample->cpu_ns;

    (void)watch;
    if (sample->slot != 0)
        return;
    recent->count += recent->count < SAMPLES_MAX;
    recent->calls[recent->count - 1] = sample->call;
    recent->cpu_ns_so_far[recent->count - 1] = so_far_ns;
}

static uint32_t halvings_of(const struct stored_timeline *row)
{
    return row->extent >> EXTENT_SHIFT;
}

static uint32_t ticks_of(const struct stored_timeline *row)
{
    return row->extent & ((1U << EXTENT_SHIFT) - 1);
}

static uint64_t tick_ns_of(const struct stored_timeline *row)
{
    return FIRST_TICK_NS << halvings_of(row);
}

static struct timeline_bank *bank_of(struct stored_timeline *row)
{
    return &row->banks[halvings_of(row) % 2];
}

static void halve(struct stored_timeline *row)
{
    const struct timeline_bank *full = bank_of(row);
    struct timeline_bank *next = &row->banks[(halvings_of(row) + 1) % 2];

    memset(next, 0, sizeof *next);
    for (size_t i = 0; i < LIMIT_TICKS / 2; i++)
        next->ticks[i] = full->ticks[2 * i];
    for (size_t i = 0; i < TIMELINE_MARKS / 2; i++) {
        next->rss_kib[i] = greater(full->rss_kib[2 * i], full->rss_kib[2 * i + 1]);
        next->read_kib[i] = full->read_kib[2 * i + 1];
        next->written_kib[i] = full->written_kib[2 * i + 1];
    }
    row->extent = (halvings_of(row) + 1) << EXTENT_SHIFT | LIMIT_TICKS / 2;
}

/* Samples carry no time of day, so a tick draws from those of its round and from the time blocked
 * in it. Multiples of the golden ratio spread the draws evenly, even after thinning. */
static uint32_t draw_tick(const struct timeline_round *round, uint64_t at_ns)
{
    const struct recent_samples *recent = round->recent;
    uint64_t round_ns = recent_cpu_ns(recent) + round->blocked_ns;
    uint64_t fraction = at_ns / FIRST_TICK_NS * 0x9e3779b97f4a7c15ULL;
    uint64_t drawn_ns = (uint64_t)((double)fraction / 0x1p64 * (double)round_ns);

    if (round_ns == 0)
        return round->latest_tick;
    for (size_t i = 0; i < recent->count; i++) {
        if (drawn_ns < recent->cpu_ns_so_far[i])
            return recent->calls[i] << 1;
    }
    return round->blocked_tick;
}

static void mark(struct stored_timeline *row, const struct timeline_round *round, uint32_t tick)
{
    struct timeline_bank *bank = bank_of(row);
    size_t index = tick / TICKS_PER_MARK;

    bank->rss_kib[index] = greater(bank->rss_kib[index], round->rss_kib);
    bank->read_kib[index] = round->read_kib;
    bank->written_kib[index] = round->written_kib;
}

/* Ticks before `watched_ns` are from a time that nobody kept samples of. */
static void extend(struct stored_timeline *row, const struct timeline_round *round,
                   uint64_t watched_ns, uint64_t age_ns)
{
    uint64_t at_ns;

    while ((at_ns = ticks_of(row) * tick_ns_of(row)) < age_ns) {
        if (ticks_of(row) == LIMIT_TICKS)
            halve(row);
        bank_of(row)->ticks[ticks_of(row)] = at_ns >= watched_ns ? draw_tick(round, at_ns) : 0;
        mark(row, round, ticks_of(row));
        row->extent++;
    }
    if (ticks_of(row) > 0)
        mark(row, round, ticks_of(row) - 1);
}

static struct timeline_round gather_round(const struct active_probe *self, struct watch *watch)
{
    const struct active_probe *resources = probe_find(self->collector, &resources_probe);
    const struct active_probe *stacks = probe_find(self->collector, &stacks_probe);
    const struct resources_record *io = probe_record(resources, watch->number);
    const struct resources_memory *resident = probe_memory(resources, watch);
    const struct stacks_record *latest = probe_record(stacks, watch->number);
    const struct stacks_memory *seen = probe_memory(stacks, watch);
    const struct timeline_memory *memory = probe_memory(self, watch);
    int64_t blocked_ns = watch->threads[0].blocked_ns - memory->blocked_ns;

    return (struct timeline_round){
        .recent = self->node,
        .blocked_ns = blocked_ns > 0 ? (uint64_t)blocked_ns : 0,
        .blocked_tick = seen->blocked_call << 1 | 1,
        .latest_tick = latest->latest_call << 1 | latest->latest_blocked,
        .rss_kib = resident->rss_kib,
        .read_kib = io->read_bytes / KIB,
        .written_kib = io->written_bytes / KIB,
    };
}

static void update(const struct active_probe *self, struct watch *watch)
{
    static struct stored_timeline fresh;
    struct state *state = self->collector->state;
    struct recent_samples *recent = self->node;
    struct timeline_memory *memory = probe_memory(self, watch);
    struct timeline_round round = gather_round(self, watch);
    uint64_t age_ns = watch->row->end_ns - watch->row->start_ns;
    bool crowded = state_count(state, self->table) >= ROWS_FOR_ANYONE;
    uint64_t watched_ns = 0;
    uint32_t number;

    fresh.process = watch->number;
    number = state_find(state, self->table, &fresh);
    if (!number && !state_is_tight(state) && (!crowded || age_ns >= LONG_LIFE_NS)) {
        number = state_find_or_add(state, self->table, &fresh);
        watched_ns = crowded ? age_ns : 0;
    }
    if (number)
        extend(state_row(state, self->table, number), &round, watched_ns, age_ns);
    memory->blocked_ns += (int64_t)round.blocked_ns;
    recent->count = 0;
}

/* The message points into the row. */
static void describe_timeline(struct stored_timeline *row, ProfileTimeline *timeline)
{
    struct timeline_bank *bank = bank_of(row);

    profile_timeline__init(timeline);
    timeline->tick_us = tick_ns_of(row) / NS_PER_US;
    timeline->ticks = bank->ticks;
    timeline->n_ticks = ticks_of(row);
    timeline->rss_kib = bank->rss_kib;
    timeline->read_kib = bank->read_kib;
    timeline->written_kib = bank->written_kib;
    timeline->n_rss_kib = timeline->n_read_kib = timeline->n_written_kib =
        (timeline->n_ticks + TICKS_PER_MARK - 1) / TICKS_PER_MARK;
}

/* Without memory, the timelines are left out. */
static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    uint32_t count = state_count(state, self->table);
    ProfileTimeline *timelines = arena_array(arena, count, sizeof *timelines);

    for (uint32_t i = 0; timelines && i < count; i++) {
        struct stored_timeline *row = state_row(state, self->table, i + 1);

        describe_timeline(row, &timelines[i]);
        profile->processes[row->process - 1]->timeline = &timelines[i];
    }
    return true;
}

const struct probe timeline_probe = {
    .node_bytes = sizeof(struct recent_samples),
    .process_bytes = sizeof(struct timeline_memory),
    .tables = {{sizeof(struct stored_timeline), ROWS_MAX, timeline_key}},
    .on_sample = add_sample,
    .on_update = update,
    .to_snapshot = describe,
};
