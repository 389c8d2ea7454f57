#include "sampler/collector/probes/heap/reader.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/base/order.h"
#include "sampler/addon.h"
#include "sampler/collector/core/rings.h"
#include "sampler/heap_area.h"

#define MS_PER_S 1000
#define US_PER_MS 1000
#define ROW_BYTES_MAX (LIMIT_HEAP_BYTES / HEAP_STACKS)

/* Our copy of the area. */
struct reading {
    struct heap_totals totals;
    struct heap_row *rows;
    uint32_t count;
    uint64_t now_ms;
};

struct ranked_row {
    struct heap_row *row;
    uint64_t bytes;
};

/* By pread, since a hole cannot be touched on a full tmpfs. */
static bool copy_area(const struct watch *watch, struct reading *reading)
{
    off_t start = (off_t)addon_area_offset(AREA_HEAP);
    ssize_t size;

    if (pread(watch->fd, &reading->totals, sizeof reading->totals, start) != sizeof reading->totals)
        return false;
    reading->count = reading->totals.rows;
    if (reading->count < HEAP_FIRST_STACK || reading->count > HEAP_STACKS)
        return false;
    size = (ssize_t)(reading->count * sizeof *reading->rows);
    reading->rows = malloc((size_t)size);
    start += offsetof(struct heap_area, rows);
    return reading->rows && pread(watch->fd, reading->rows, (size_t)size, start) == size;
}

/* A killed process lived on after our last look. One in a time namespace has another clock. */
static uint64_t find_end_ms(const struct watch *watch, const struct heap_totals *totals)
{
    uint64_t seen_ns = lesser(excess(watch->row->end_ns, totals->start_ns),
                              watch->row->end_ns - watch->row->start_ns);

    return lesser(greater(seen_ns / NS_PER_MS, totals->history.until_ms),
                  LIMIT_DURATION_US / US_PER_MS / 2);
}

/* Leaves in `at_peak` what each row had then. The moment was chosen by another sample, so by this
 * one the end may be the higher. */
static void settle_peak(struct reading *reading)
{
    uint64_t peak_bytes = 0;
    uint64_t end_bytes = 0;

    for (struct heap_row *row = reading->rows; row < reading->rows + reading->count; row++) {
        row->at_peak = heap_row_at_peak(row, reading->totals.peak);
        row->at_peak.bytes = lesser(row->at_peak.bytes, ROW_BYTES_MAX);
        row->live.bytes = lesser(row->live.bytes, ROW_BYTES_MAX);
        peak_bytes += row->at_peak.bytes;
        end_bytes += row->live.bytes;
    }
    if (end_bytes <= peak_bytes)
        return;
    reading->totals.peak_ms = reading->totals.history.until_ms;
    for (struct heap_row *row = reading->rows; row < reading->rows + reading->count; row++)
        row->at_peak = row->live;
}

/* Returns how many slices are whole. */
static uint32_t bring_up_to(struct heap_history *history, uint64_t now_ms, uint64_t bytes)
{
    if (history->until_ms > now_ms)
        return 0;
    heap_history_advance(history, now_ms, bytes);
    return (uint32_t)lesser(history->filled, HEAP_HISTORY_POINTS);
}

static uint64_t mean_kib(const struct heap_history *history, uint32_t first, uint32_t end)
{
    return lesser(heap_history_mean_kib(history, first, end), LIMIT_HEAP_BYTES / KIB);
}

/* Between the last two quarters, which end a little early to leave out the clearing up. */
static uint64_t measure_growth(struct heap_row *row, uint64_t now_ms)
{
    uint32_t slices = bring_up_to(&row->history, now_ms, row->live.bytes);
    uint32_t quarter = slices / 4;
    uint32_t end = slices - slices / 16;
    uint64_t rise_kib;

    if (quarter == 0)
        return 0;
    rise_kib = excess(mean_kib(&row->history, end - quarter, end),
                      mean_kib(&row->history, end - 2 * quarter, end - quarter));
    return lesser(rise_kib * KIB * MS_PER_S / (quarter * heap_history_slice_ms(&row->history)),
                  ROW_BYTES_MAX);
}

static uint32_t find_call(struct collector *collector, struct watch *watch,
                          const struct heap_row *row)
{
    struct frame frames[HEAP_FRAMES];
    uint32_t call = 0;

    if (row->depth > HEAP_FRAMES || row->hash != heap_stack_hash(row->frames, row->depth))
        return 0;
    for (uint32_t i = 0; i < row->depth; i++)
        frames[i] = ring_read_frame(collector, watch, row->frames[row->depth - 1 - i]);
    return frames_follow(collector, watch, frames, row->depth, &call) ? call : 0;
}

static void add_row(struct stack_figures *stack, struct heap_row *row, uint64_t now_ms)
{
    stack->peak_bytes += row->at_peak.bytes;
    stack->peak_variance_kib2 += lesser(row->at_peak.variance_kib2, UINT64_MAX / HEAP_STACKS);
    stack->end_bytes += row->live.bytes;
    stack->growth_bytes_per_s += measure_growth(row, now_ms);
}

static int order_by_bytes(const void *left, const void *right)
{
    const struct ranked_row *a = left;
    const struct ranked_row *b = right;

    return ORDER(b->bytes, a->bytes) ?: ORDER(a->row, b->row);
}

static void list_stacks(struct collector *collector, struct watch *watch, struct reading *reading,
                        size_t most, struct heap_figures *figures)
{
    struct ranked_row ranked[HEAP_STACKS];

    for (uint32_t i = 0; i < reading->count; i++) {
        struct heap_row *row = &reading->rows[i];

        ranked[i] = (struct ranked_row){row, greater(row->at_peak.bytes, row->live.bytes)};
    }
    qsort(ranked, reading->count, sizeof *ranked, order_by_bytes);
    for (uint32_t i = 0; i < reading->count && ranked[i].bytes > 0; i++) {
        struct stack_figures *stack = &figures->stacks[lesser(i, most - 1)];

        if (i < most - 1) {
            stack->call = find_call(collector, watch, ranked[i].row);
            stack->early = ranked[i].row == &reading->rows[HEAP_ROW_EARLY];
        }
        add_row(stack, ranked[i].row, reading->now_ms);
        figures->stack_count = lesser(i + 1, most);
    }
}

static void list_slices(struct reading *reading, struct heap_figures *figures)
{
    struct heap_history *history = &reading->totals.history;

    figures->slice_count = bring_up_to(history, reading->now_ms, reading->totals.live_bytes);
    figures->slice_us = lesser(heap_history_slice_ms(history), reading->now_ms) * US_PER_MS;
    for (uint32_t i = 0; i < figures->slice_count; i++)
        figures->slice_kib[i] = mean_kib(history, i, i + 1);
}

struct heap_figures *heap_read(struct collector *collector, struct watch *watch, size_t most)
{
    struct heap_figures *figures = NULL;
    struct reading reading = {0};

    if (copy_area(watch, &reading))
        figures =
            calloc(1, sizeof *figures + lesser(reading.count, most) * sizeof *figures->stacks);
    if (figures) {
        reading.now_ms = find_end_ms(watch, &reading.totals);
        settle_peak(&reading);
        figures->longest_interval_bytes = reading.totals.longest_interval;
        figures->peak_us = lesser(reading.totals.peak_ms, reading.now_ms) * US_PER_MS;
        list_stacks(collector, watch, &reading, most, figures);
        list_slices(&reading, figures);
    }
    free(reading.rows);
    return figures;
}
