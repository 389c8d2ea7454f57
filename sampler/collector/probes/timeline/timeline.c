#include "sampler/collector/probes/timeline/timeline.h"

#include <string.h>

#include "common/base/clock.h"

#define FIRST_TICK_NS (10 * NS_PER_MS)
#define EXTENT_SHIFT 16
#define SAMPLES_MAX 1024

/* A script of countless commands must leave rows for the program that matters. */
#define ROWS_FOR_ANYONE 512
#define LONG_LIFE_NS (5 * NS_PER_S)

/* Since the last update. */
static struct {
    size_t count;
    uint32_t calls[SAMPLES_MAX];
    uint64_t cpu_ns_so_far[SAMPLES_MAX];
} recent;

static uint64_t recent_cpu_ns(void)
{
    return recent.count ? recent.cpu_ns_so_far[recent.count - 1] : 0;
}

void timeline_add_sample(uint32_t call, uint64_t cpu_ns)
{
    uint64_t so_far_ns = recent_cpu_ns() + cpu_ns;

    recent.count += recent.count < SAMPLES_MAX;
    recent.calls[recent.count - 1] = call;
    recent.cpu_ns_so_far[recent.count - 1] = so_far_ns;
}

static uint32_t halvings_of(const struct timeline_row *row)
{
    return row->extent >> EXTENT_SHIFT;
}

static uint32_t ticks_of(const struct timeline_row *row)
{
    return row->extent & ((1U << EXTENT_SHIFT) - 1);
}

static uint64_t tick_ns_of(const struct timeline_row *row)
{
    return FIRST_TICK_NS << halvings_of(row);
}

static struct timeline_bank *bank_of(struct timeline_row *row)
{
    return &row->banks[halvings_of(row) % 2];
}

static void halve(struct timeline_row *row)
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
static uint32_t draw_tick(const struct watch *watch, uint64_t at_ns, uint64_t blocked_ns)
{
    uint64_t fraction = at_ns / FIRST_TICK_NS * 0x9e3779b97f4a7c15ULL;
    uint64_t drawn_ns =
        (uint64_t)((double)fraction / 0x1p64 * (double)(recent_cpu_ns() + blocked_ns));
    const struct process_details *row = &watch->row->details;

    if (recent_cpu_ns() + blocked_ns == 0)
        return row->latest_call << 1 | row->latest_blocked;
    for (size_t i = 0; i < recent.count; i++) {
        if (drawn_ns < recent.cpu_ns_so_far[i])
            return recent.calls[i] << 1;
    }
    return watch->details.blocked_call << 1 | 1;
}

static void mark(struct timeline_row *row, const struct watch *watch, uint32_t tick)
{
    struct timeline_bank *bank = bank_of(row);
    size_t index = tick / TICKS_PER_MARK;

    bank->rss_kib[index] = greater(bank->rss_kib[index], watch->details.rss_kib);
    bank->read_kib[index] = watch->row->details.io.read_bytes / KIB;
    bank->written_kib[index] = watch->row->details.io.written_bytes / KIB;
}

/* Ticks before `watched_ns` are from a time that nobody kept samples of. */
static void extend(struct timeline_row *row, const struct watch *watch, uint64_t watched_ns,
                   uint64_t blocked_ns)
{
    uint64_t age_ns = watch->row->end_ns - watch->row->start_ns;
    uint64_t at_ns;

    while ((at_ns = ticks_of(row) * tick_ns_of(row)) < age_ns) {
        if (ticks_of(row) == LIMIT_TICKS)
            halve(row);
        bank_of(row)->ticks[ticks_of(row)] =
            at_ns >= watched_ns ? draw_tick(watch, at_ns, blocked_ns) : 0;
        mark(row, watch, ticks_of(row));
        row->extent++;
    }
    if (ticks_of(row) > 0)
        mark(row, watch, ticks_of(row) - 1);
}

void timeline_update(struct state *state, struct watch *watch)
{
    static struct timeline_row fresh;
    const struct thread_watch *thread = &watch->threads[0];
    uint64_t age_ns = watch->row->end_ns - watch->row->start_ns;
    int64_t blocked_ns = thread->blocked_ns - watch->details.blocked_ns;
    bool crowded = state_count(state, TABLE_TIMELINES) >= ROWS_FOR_ANYONE;
    uint64_t watched_ns = 0;
    uint32_t number;

    fresh.process = (uint32_t)(watch->row - state->processes);
    number = state_find(state, TABLE_TIMELINES, &fresh);
    if (!number && !state_is_tight(state) && (!crowded || age_ns >= LONG_LIFE_NS)) {
        number = state_find_or_add(state, TABLE_TIMELINES, &fresh);
        watched_ns = crowded ? age_ns : 0;
    }
    if (number)
        extend(&state->timelines[number], watch, watched_ns,
               blocked_ns > 0 ? (uint64_t)blocked_ns : 0);
    if (blocked_ns > 0)
        watch->details.blocked_ns = thread->blocked_ns;
    recent.count = 0;
}

void timeline_describe(struct timeline_row *row, ProfileTimeline *timeline)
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
