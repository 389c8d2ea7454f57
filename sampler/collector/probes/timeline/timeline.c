#include "sampler/collector/probes/timeline/timeline.h"

#include <string.h>

#include "common/base/clock.h"
#include "sampler/collector/probes/resources/resources.h"
#include "sampler/collector/probes/stacks/stacks.h"

#define FIRST_TICK_NS (10 * NS_PER_MS)
#define EXTENT_SHIFT 16
#define SAMPLES_MAX 1024

/* Looks miss most short waits. Blocked time between two that found the same wait is taken for that
 * wait's, if they are no further apart than this. */
#define SAME_WAIT_NS NS_PER_S

#define TICK_BLOCKED_SOMEWHERE 1

/* A script of countless commands must leave rows for the program that matters. */
#define ROWS_FOR_ANYONE 512
#define LONG_LIFE_NS (5 * NS_PER_S)
#define ROWS_MAX 1536

/* Their fractional parts, times 2^64. */
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
#define ROOT_OF_TWO 0x6a09e667f3bcc909ULL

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

/* Only for a process whose other threads ran while its main thread was blocked. It has its
 * timeline's extent. */
struct stored_worker_ticks {
    uint32_t process;
    uint32_t banks[2][LIMIT_TICKS];
};

enum {
    TIMELINES,
    WORKER_TICKS
};

struct recent_samples {
    size_t count;
    uint32_t calls[SAMPLES_MAX];
    uint64_t cpu_ns_so_far[SAMPLES_MAX];
};

/* The samples since the last update. Only one process is read at a time. */
struct timeline_node {
    struct recent_samples main_thread;
    struct recent_samples workers;
};

struct timeline_memory {
    int64_t blocked_ns; /* of the main thread, as far as the timeline has it */

    /* As of the last round. */
    uint64_t age_ns;
    bool was_waiting;
    uint32_t last_wait;
    uint64_t last_wait_ns;
};

/* Where in a round its blocked time lies. */
enum blocked_when {
    BLOCKED_ANY_TIME,
    BLOCKED_FIRST,
    BLOCKED_LAST,
};

/* What one round has to add. */
struct timeline_round {
    const struct timeline_node *recent;
    struct stored_worker_ticks *worker_ticks; /* or NULL */
    uint64_t start_ns;                        /* these two are ages of the process */
    uint64_t end_ns;
    uint64_t blocked_ns;
    enum blocked_when blocked_when;
    uint32_t blocked_tick; /* for that time */
    uint32_t latest_tick;  /* for a round with no time at all */
    uint64_t rss_kib;
    uint64_t read_kib;
    uint64_t written_kib;
};

/* Of both tables. */
static uint64_t timeline_key(const void *row)
{
    return *(const uint32_t *)row;
}

static uint64_t recent_cpu_ns(const struct recent_samples *recent)
{
    return recent->count ? recent->cpu_ns_so_far[recent->count - 1] : 0;
}

/* Every other sample goes, and the next one stands for it. */
static void thin(struct recent_samples *recent)
{
    recent->count /= 2;
    for (size_t i = 0; i < recent->count; i++) {
        recent->calls[i] = recent->calls[2 * i + 1];
        recent->cpu_ns_so_far[i] = recent->cpu_ns_so_far[2 * i + 1];
    }
}

static void add_sample(const struct active_probe *self, struct watch *watch,
                       const struct cpu_sample *sample)
{
    struct timeline_node *node = self->node;
    struct recent_samples *recent = sample->slot == 0 ? &node->main_thread : &node->workers;

    (void)watch;
    if (sample->slot != 0 && symbolizer_is_stopped(self->collector->state, sample->call))
        return;
    if (recent->count == SAMPLES_MAX)
        thin(recent);
    recent->calls[recent->count] = sample->call;
    recent->cpu_ns_so_far[recent->count] = recent_cpu_ns(recent) + sample->cpu_ns;
    recent->count++;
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

static void halve(struct stored_timeline *row, struct stored_worker_ticks *workers)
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
    for (size_t i = 0; workers && i < LIMIT_TICKS / 2; i++)
        workers->banks[(halvings_of(row) + 1) % 2][i] = workers->banks[halvings_of(row) % 2][2 * i];
    row->extent = (halvings_of(row) + 1) << EXTENT_SHIFT | LIMIT_TICKS / 2;
}

/* The call of the sample at that point of their CPU time, or 0 beyond the last. */
static uint32_t call_at(const struct recent_samples *recent, uint64_t cpu_ns)
{
    for (size_t i = 0; i < recent->count; i++) {
        if (cpu_ns < recent->cpu_ns_so_far[i])
            return recent->calls[i];
    }
    return 0;
}

/* Multiples of an irrational number spread the draws evenly, even after thinning. */
static uint64_t draw(uint64_t at_ns, uint64_t irrational, uint64_t span_ns)
{
    uint64_t fraction = at_ns / FIRST_TICK_NS * irrational;

    return (uint64_t)((double)fraction / 0x1p64 * (double)span_ns);
}

/* Samples carry no time of day, so a tick draws from those of its round and from the time blocked
 * in it. A wait that ended or began in the round has its own end of that. */
static uint32_t draw_tick(const struct timeline_round *round, uint64_t at_ns)
{
    const struct recent_samples *recent = &round->recent->main_thread;
    uint64_t drawn_ns = recent_cpu_ns(recent) + round->blocked_ns;
    double progress = (double)excess(at_ns, round->start_ns)
                      / (double)greater(excess(round->end_ns, round->start_ns), 1);
    double from_wait = round->blocked_when == BLOCKED_FIRST ? progress : 1 - progress;
    uint32_t call;

    if (drawn_ns == 0)
        return round->latest_tick;
    if (round->blocked_when != BLOCKED_ANY_TIME) {
        if (from_wait * (double)drawn_ns < (double)round->blocked_ns)
            return round->blocked_tick;
        drawn_ns = recent_cpu_ns(recent);
    }
    call = call_at(recent, draw(at_ns, GOLDEN_RATIO, drawn_ns));
    return call ? call << 1 : round->blocked_tick;
}

static void add_tick(struct stored_timeline *row, const struct timeline_round *round,
                     uint64_t at_ns, bool watched)
{
    const struct recent_samples *workers = &round->recent->workers;
    uint32_t tick = watched ? draw_tick(round, at_ns) : 0;

    bank_of(row)->ticks[ticks_of(row)] = tick;
    if (round->worker_ticks)
        round->worker_ticks->banks[halvings_of(row) % 2][ticks_of(row)] =
            tick % 2 ? call_at(workers, draw(at_ns, ROOT_OF_TWO, recent_cpu_ns(workers))) : 0;
}

static void mark(struct stored_timeline *row, const struct timeline_round *round, uint32_t tick)
{
    struct timeline_bank *bank = bank_of(row);
    size_t index = tick / TICKS_PER_MARK;

    bank->rss_kib[index] = greater(bank->rss_kib[index], round->rss_kib);
    bank->read_kib[index] = round->read_kib;
    bank->written_kib[index] = round->written_kib;
}

/* Gives the wait its ticks since an age at which it was seen before. */
static void fill_in_wait(struct stored_timeline *row, uint64_t since_ns, uint32_t wait)
{
    uint32_t *ticks = bank_of(row)->ticks;

    for (uint64_t i = since_ns / tick_ns_of(row) + 1; i < ticks_of(row); i++) {
        if (ticks[i] == TICK_BLOCKED_SOMEWHERE)
            ticks[i] = wait << 1 | 1;
    }
}

/* Ticks before `watched_ns` are from a time that nobody kept samples of. */
static void extend(struct stored_timeline *row, const struct timeline_round *round,
                   uint64_t watched_ns, uint64_t age_ns)
{
    uint64_t at_ns;

    while ((at_ns = ticks_of(row) * tick_ns_of(row)) < age_ns) {
        if (ticks_of(row) == LIMIT_TICKS)
            halve(row, round->worker_ticks);
        add_tick(row, round, at_ns, at_ns >= watched_ns);
        mark(row, round, ticks_of(row));
        row->extent++;
    }
    if (ticks_of(row) > 0)
        mark(row, round, ticks_of(row) - 1);
}

static bool was_seen_waiting(const struct timeline_memory *memory,
                             const struct thread_watch *thread)
{
    return thread->last_wait_ns > memory->last_wait_ns;
}

/* A wait that no look found in this round, nor at its start, may have ended long ago. */
static void place_blocked_time(struct timeline_round *round, const struct timeline_memory *memory,
                               const struct thread_watch *thread)
{
    bool is_waiting = thread->blocked_call != 0;

    round->blocked_tick = TICK_BLOCKED_SOMEWHERE;
    if (was_seen_waiting(memory, thread) || memory->was_waiting)
        round->blocked_tick |= thread->last_wait << 1;
    if (memory->was_waiting != is_waiting)
        round->blocked_when = is_waiting ? BLOCKED_LAST : BLOCKED_FIRST;
    if (round->latest_tick % 2 && thread->looked_ns && !is_waiting)
        round->latest_tick = 0;
}

static struct timeline_round gather_round(const struct active_probe *self, struct watch *watch)
{
    const struct active_probe *resources = probe_find(self->collector, &resources_probe);
    const struct active_probe *stacks = probe_find(self->collector, &stacks_probe);
    const struct resources_record *io = probe_record(resources, watch->number);
    const struct resources_memory *resident = probe_memory(resources, watch);
    const struct stacks_record *latest = probe_record(stacks, watch->number);
    const struct timeline_memory *memory = probe_memory(self, watch);
    int64_t blocked_ns = watch->threads[0].blocked_ns - memory->blocked_ns;
    struct timeline_round round = {
        .recent = self->node,
        .start_ns = memory->age_ns,
        .end_ns = watch->row->end_ns - watch->row->start_ns,
        .blocked_ns = blocked_ns > 0 ? (uint64_t)blocked_ns : 0,
        .latest_tick = latest->latest_call << 1 | latest->latest_blocked,
        .rss_kib = resident->rss_kib,
        .read_kib = io->read_bytes / KIB,
        .written_kib = io->written_bytes / KIB,
    };

    place_blocked_time(&round, memory, &watch->threads[0]);
    if (symbolizer_is_stopped(self->collector->state, latest->latest_call))
        round.blocked_tick = latest->latest_call << 1 | 1;
    return round;
}

static bool is_the_same_wait(const struct timeline_memory *memory,
                             const struct thread_watch *thread)
{
    return was_seen_waiting(memory, thread) && thread->last_wait == memory->last_wait
           && thread->last_wait_ns - memory->last_wait_ns <= SAME_WAIT_NS;
}

static void remember_round(struct timeline_memory *memory, const struct timeline_round *round,
                           const struct thread_watch *thread)
{
    *memory = (struct timeline_memory){
        .blocked_ns = memory->blocked_ns + (int64_t)round->blocked_ns,
        .age_ns = round->end_ns,
        .was_waiting = thread->blocked_call != 0,
        .last_wait = thread->last_wait,
        .last_wait_ns = thread->last_wait_ns,
    };
}

static struct stored_worker_ticks *find_worker_ticks(const struct active_probe *self,
                                                     uint32_t process, bool wanted)
{
    static struct stored_worker_ticks fresh;
    struct state *state = self->collector->state;
    enum state_table table = self->table + WORKER_TICKS;
    uint32_t number;

    fresh.process = process;
    number = wanted && !state_is_tight(state) ? state_find_or_add(state, table, &fresh)
                                              : state_find(state, table, &fresh);
    return number ? state_row(state, table, number) : NULL;
}

static void update(const struct active_probe *self, struct watch *watch)
{
    static struct stored_timeline fresh;
    struct state *state = self->collector->state;
    struct timeline_node *recent = self->node;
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
    if (number) {
        round.worker_ticks = find_worker_ticks(self, watch->number,
                                               recent->workers.count > 0 && round.blocked_ns > 0);
        extend(state_row(state, self->table, number), &round, watched_ns, age_ns);
    }
    if (number && is_the_same_wait(memory, &watch->threads[0]))
        fill_in_wait(state_row(state, self->table, number),
                     excess(memory->last_wait_ns, watch->row->start_ns), memory->last_wait);
    remember_round(memory, &round, &watch->threads[0]);
    recent->main_thread.count = recent->workers.count = 0;
}

/* The message points into the rows. */
static void describe_timeline(struct stored_timeline *row, struct stored_worker_ticks *workers,
                              ProfileTimeline *timeline)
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
    if (workers) {
        timeline->worker_ticks = workers->banks[halvings_of(row) % 2];
        timeline->n_worker_ticks = timeline->n_ticks;
    }
}

/* Without memory, the timelines are left out. */
static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    uint32_t count = state_count(state, self->table);
    ProfileTimeline *timelines = arena_array(arena, count, sizeof *timelines);

    for (uint32_t i = 0; timelines && i < count; i++) {
        struct stored_timeline *row = state_row(state, self->table, i + 1);

        describe_timeline(row, find_worker_ticks(self, row->process, false), &timelines[i]);
        profile->processes[row->process - 1]->timeline = &timelines[i];
    }
    return true;
}

const struct probe timeline_probe = {
    .node_bytes = sizeof(struct timeline_node),
    .process_bytes = sizeof(struct timeline_memory),
    .tables = {[TIMELINES] = {sizeof(struct stored_timeline), ROWS_MAX, timeline_key},
               [WORKER_TICKS] = {sizeof(struct stored_worker_ticks), ROWS_MAX, timeline_key}},
    .on_sample = add_sample,
    .on_update = update,
    .to_snapshot = describe,
};
