#include "sampler/heap/rows.h"

#include "common/base/clock.h"
#include "sampler/addon.h"

#define BUCKETS 2048
#define IDLE_SEARCH_STEPS 256

/* What finds a row is kept here, where a program that scribbles on the area cannot lead it astray.
 */
static struct {
    struct heap_area *area;
    uint64_t owner;
    uint64_t start_ns;
    uint64_t now_ms;
    struct heap_amount early; /* until there is an area */
    _Atomic uint64_t gauged_bytes;
    uint64_t gauged_peak;
    uint32_t used;
    uint32_t search_from;
} rows;

static uint16_t buckets[BUCKETS];
static uint16_t chains[HEAP_STACKS];
static uint64_t hashes[HEAP_STACKS];

uint64_t rows_live_bytes(void)
{
    return rows.gauged_bytes;
}

bool rows_are_open(void)
{
    return rows.area != NULL;
}

bool rows_are_in(const struct heap_area *area)
{
    return area == rows.area && area->totals.owner == rows.owner;
}

void rows_open(struct heap_area *area, uint64_t now_ns)
{
    for (size_t i = 0; rows.used > HEAP_FIRST_STACK && i < BUCKETS; i++)
        buckets[i] = 0;
    rows.area = area;
    rows.owner = area->totals.owner;
    rows.start_ns = now_ns;
    rows.used = HEAP_FIRST_STACK;
    rows.gauged_peak = rows.gauged_bytes;
    area->totals.start_ns = now_ns;
    area->totals.peak = 1;
    area->totals.live_bytes = rows.early.bytes;
    area->rows[HEAP_ROW_EARLY].live = rows.early;
    area->totals.rows = rows.used;
}

void rows_set_time(uint64_t now_ns)
{
    rows.now_ms = excess(now_ns, rows.start_ns) / NS_PER_MS;
}

void rows_note_interval(uint64_t bytes)
{
    if (rows.area && bytes > rows.area->totals.longest_interval)
        rows.area->totals.longest_interval = bytes;
}

static uint32_t append_row(void)
{
    struct heap_row *row = &rows.area->rows[rows.used];

    if (rows.used == HEAP_STACKS || !siteprof_sampler_services.reserve(&row->scratch)
        || !siteprof_sampler_services.reserve(row->end_scratch))
        return HEAP_ROW_UNKNOWN;
    rows.area->totals.rows = rows.used + 1;
    return rows.used++;
}

static void unlink_row(uint32_t number)
{
    uint16_t *link = &buckets[hashes[number] % BUCKETS];

    while (*link != number)
        link = &chains[*link];
    *link = chains[number];
}

/* In a long job most stacks have nothing live, and had nothing at the peak. */
static uint32_t reuse_idle_row(void)
{
    uint32_t stacks = rows.used - HEAP_FIRST_STACK;

    for (uint32_t step = 0; step < IDLE_SEARCH_STEPS && step < stacks; step++) {
        uint32_t number = HEAP_FIRST_STACK + rows.search_from++ % stacks;
        struct heap_row *row = &rows.area->rows[number];

        if (row->live.bytes > 0 || heap_row_at_peak(row, rows.area->totals.peak).bytes > 0)
            continue;
        unlink_row(number);
        row->history.doublings = 0;
        row->history.filled = 0;
        row->history.until_ms = 0;
        row->history.integral = 0;
        return number;
    }
    return HEAP_ROW_UNKNOWN;
}

static void name_row(uint32_t number, const struct heap_stack *stack, uint64_t hash)
{
    struct heap_row *row = &rows.area->rows[number];

    for (uint32_t i = 0; i < stack->depth; i++)
        row->frames[i] = stack->frames[i];
    row->depth = stack->depth;
    row->hash = hash;
    hashes[number] = hash;
    chains[number] = buckets[hash % BUCKETS];
    buckets[hash % BUCKETS] = (uint16_t)number;
}

uint32_t rows_find(const struct heap_stack *stack)
{
    uint64_t hash = heap_stack_hash(stack->frames, stack->depth);
    uint32_t number;

    if (!rows.area)
        return HEAP_ROW_EARLY;
    if (stack->depth == 0)
        return HEAP_ROW_UNKNOWN;
    for (number = buckets[hash % BUCKETS]; number; number = chains[number]) {
        if (hashes[number] == hash)
            return number;
    }
    number = append_row() ?: reuse_idle_row();
    if (number)
        name_row(number, stack, hash);
    return number;
}

/* Returns the row's live amount, for the caller to change. */
static struct heap_amount *begin_change(uint32_t number)
{
    struct heap_totals *totals = &rows.area->totals;
    struct heap_row *row = &rows.area->rows[number];

    heap_history_advance(&totals->history, rows.now_ms, totals->live_bytes);
    heap_history_advance(&row->history, rows.now_ms, row->live.bytes);
    row->at_peak = heap_row_at_peak(row, totals->peak);
    atomic_thread_fence(memory_order_release);
    row->saved_peak = totals->peak;
    return &row->live;
}

/* `sign` is 1, or -1 as unsigned numbers have it. */
static void change(const struct share *share, uint64_t sign)
{
    struct heap_amount *live = &rows.early;

    rows.gauged_bytes += sign * share->gauged_bytes;
    if (rows.area && share->counted.bytes > 0) {
        live = begin_change(share->row);
        rows.area->totals.live_bytes += sign * share->counted.bytes;
    }
    live->bytes += sign * share->counted.bytes;
    live->variance_kib2 += sign * share->counted.variance_kib2;
}

void rows_add(const struct share *share)
{
    change(share, 1);
    if (rows.area && rows.gauged_bytes > rows.gauged_peak) {
        rows.gauged_peak = rows.gauged_bytes;
        rows.area->totals.peak++;
        rows.area->totals.peak_ms = rows.now_ms;
    }
}

void rows_release(const struct share *share)
{
    change(share, UINT64_MAX);
}

void rows_forget(void)
{
    rows.area = NULL;
    rows.early = (struct heap_amount){0, 0};
    rows.gauged_bytes = 0;
}
