/* Tells steady growth from a set-up phase, a plateau and a sawtooth, and when it would fill a node.
 * docs/findings.md has the thresholds. */
#include <stdlib.h>

#include "analysis/sections/heap/parts.h"
#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/timeline/timeline.h"

#define SLICES_MIN 16
#define LIFE_MIN_S 1
#define PARTS 6
#define RISE_MIN_SHARE (1.0 / 3) /* of the median rise */
#define GROWTH_MIN_BYTES (16.0 * MIB)
#define GROWTH_MIN_SHARE 0.02 /* of the peak */
#define ERROR_MARGIN 2

/* A program may free all as it ends. */
#define CLEARING_PART 8
#define CLEARED_SHARE 0.9

#define RESIDENT_MIN_SHARE 0.25

/* Of the slices from `first` to before `end`. */
static double highest_bytes(const struct process_heap *heap, size_t first, size_t end)
{
    double highest = 0;

    for (size_t i = first; i < end; i++)
        highest = fmax(highest, heap->slice_bytes[i]);
    return highest;
}

static size_t count_before_clearing(const struct process_heap *heap)
{
    size_t least = heap->slice_count - heap->slice_count / CLEARING_PART;
    double highest = highest_bytes(heap, least - 1, heap->slice_count);
    size_t count = heap->slice_count;

    while (count > least && heap->slice_bytes[count - 1] < CLEARED_SHARE * highest)
        count--;
    /* The clearing began in the slice before those. */
    return count > least && heap->slice_bytes[count - 1] < highest ? count - 1 : count;
}

/* The bounds are in slices, and need not be whole. */
static double mean_bytes(const struct process_heap *heap, double from, double to)
{
    double sum = 0;

    for (size_t i = (size_t)from; (double)i < to && i < heap->slice_count; i++)
        sum += heap->slice_bytes[i] * (fmin(to, (double)i + 1) - fmax(from, (double)i));
    return sum / (to - from);
}

static int order_numbers(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

/* In bytes a slice, if each part of the span is clearly above the one before; else 0. */
static double steady_slope(const struct process_heap *heap, double from, double to)
{
    double length = (to - from) / PARTS;
    double rises[PARTS - 1];
    double median;

    for (int i = 0; i < PARTS - 1; i++) {
        double border = from + (i + 1) * length;

        rises[i] =
            mean_bytes(heap, border, border + length) - mean_bytes(heap, border - length, border);
    }
    qsort(rises, PARTS - 1, sizeof *rises, order_numbers);
    median = rises[(PARTS - 1) / 2];
    return median > 0 && rises[0] >= RISE_MIN_SHARE * median ? median / length : 0;
}

static double deepest_fall_bytes(const struct process_heap *heap, size_t first, size_t end)
{
    double deepest = 0;

    for (size_t i = first + 1; i < end; i++)
        deepest = fmax(deepest, highest_bytes(heap, first, i) - heap->slice_bytes[i]);
    return deepest;
}

/* Teeth that are nearly as long as the parts make their means drift, but by less than they fall. */
static bool is_telling(const struct process_heap *heap, size_t first, size_t end, double slope)
{
    double growth_bytes = slope * (double)(end - first);

    return growth_bytes >= GROWTH_MIN_BYTES && growth_bytes > deepest_fall_bytes(heap, first, end)
           && growth_bytes >= GROWTH_MIN_SHARE * heap->total.peak_bytes
           && growth_bytes >= ERROR_MARGIN * heap_error_bytes(heap->total.peak_variance);
}

struct steady_growth heap_find_steady_growth(const struct process_heap *heap)
{
    struct steady_growth none = {0};
    size_t count;
    size_t first;
    double slope;

    if (heap->slice_count < SLICES_MIN || (double)heap->slice_count * heap->slice_s < LIFE_MIN_S)
        return none;
    count = count_before_clearing(heap);
    first = count / 4;
    slope = steady_slope(heap, (double)first, (double)count);
    if (slope == 0) {
        first = count / 2;
        slope = steady_slope(heap, (double)first, (double)count);
        /* The last tooth of a saw rises too, but only to where the others did. */
        if (heap->slice_bytes[count - 1] - highest_bytes(heap, 0, first)
            < slope * (double)(count - first) / 2)
            return none;
    }
    if (!is_telling(heap, first, count, slope))
        return none;
    return (struct steady_growth){slope / heap->slice_s, (double)first * heap->slice_s,
                                  (double)count * heap->slice_s};
}

static double rate_of(const struct process_record *process)
{
    const struct process_heap *heap = heap_data_of(process)->heap;

    return heap ? heap->growth.bytes_per_s : 0;
}

static void name_caller(const struct catalog *catalog, struct heap_growth *growth)
{
    const struct process_heap *heap = heap_data_of(growth->process)->heap;
    const struct heap_use *fastest = NULL;

    for (size_t i = 0; i < heap->caller_count; i++) {
        if (heap->callers[i].bytes_per_s > (fastest ? fastest->bytes_per_s : 0))
            fastest = &heap->callers[i];
    }
    if (!fastest)
        return;
    growth->function = catalog_functions(catalog)[fastest->function].name;
    growth->share_pct = share_of(fastest->bytes_per_s, heap->total.bytes_per_s);
}

/* Memory that is never touched counts against no limit. */
static bool became_resident(const struct run *run, const struct steady_growth *steady)
{
    const struct timeline *timeline = timeline_of(run);
    double grown_kib = steady->bytes_per_s * (steady->until_s - steady->from_s) / KIB;
    double before_kib = 0;

    for (size_t i = 0; i < timeline->count && (double)(i + 1) * timeline->slice_s <= steady->from_s;
         i++) {
        if (timeline->rows[i].rss_kib.max > 0)
            before_kib = timeline->rows[i].rss_kib.max;
    }
    return run->peak_rss_kib.max - before_kib >= RESIDENT_MIN_SHARE * grown_kib;
}

/* Adds up, by node, the rates of the run's processes that lived beside that one. */
static void add_rates(const struct run *run, const struct process_record *process, double *rates)
{
    uint64_t middle_us = process->start_us + (process->end_us - process->start_us) / 2;
    const struct nodes *nodes = nodes_of(run);

    for (uint32_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *other = run->processes[i];

        if (other->start_us <= middle_us && other->end_us >= middle_us)
            rates[nodes_find(nodes, other->row.node) - nodes->rows] += rate_of(other);
    }
}

/* The node that is full first need not be that of the process that grew fastest. */
static int foresee_limit(const struct run *run, struct heap_growth *growth)
{
    const struct rank_row *row = &growth->process->row;
    const struct nodes *nodes = nodes_of(run);
    double *rates = calloc(nodes->count, sizeof *rates);

    if (!rates)
        return -1;
    add_rates(run, growth->process, rates);
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct node_row *node = &nodes->rows[i];
        double own_kib = node->name == row->node ? row->peak_rss_kib : 0;
        double left_kib = node->memory_limit_kib - fmax(node->limited_peak_kib, own_kib);
        double left_s;

        if (rates[i] == 0 || isnan(left_kib))
            continue;
        left_s = fmax(0, left_kib) * KIB / rates[i];
        if (isnan(growth->limit_in_s) || left_s < growth->limit_in_s) {
            growth->limit_kib = node->memory_limit_kib;
            growth->limit_in_s = left_s;
        }
    }
    free(rates);
    return 0;
}

int heap_find_growth(const struct catalog *catalog, const struct run *run,
                     struct heap_growth *growth)
{
    *growth = (struct heap_growth){.share_pct = NAN, .limit_kib = NAN, .limit_in_s = NAN};
    for (uint32_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        growth->ranks += rate_of(process) > 0;
        if (rate_of(process) > growth->steady.bytes_per_s) {
            growth->process = process;
            growth->rank = run->rank_rows[i].rank;
            growth->steady = heap_data_of(process)->heap->growth;
        }
    }
    if (!growth->process)
        return 0;
    name_caller(catalog, growth);
    growth->resident = became_resident(run, &growth->steady);
    if (run->ending.kind == ENDING__OUT_OF_MEMORY)
        growth->limit_in_s = 0;
    else if (growth->resident)
        return foresee_limit(run, growth);
    return 0;
}
