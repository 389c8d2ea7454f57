/* Merges the heaps of a run's processes. */
#include <stdlib.h>
#include <string.h>

#include "analysis/core/section.h"
#include "analysis/sections/heap/parts.h"
#include "common/inject/mode.h"

struct merger {
    const struct known_function *functions;
    uint32_t *places; /* by function: its index in rows, plus one */
    VECTOR(struct heap_caller_row) rows;
};

static int add_caller(struct merger *merger, const struct heap_use *use, uint32_t rank)
{
    const struct known_function *function = &merger->functions[use->function];
    uint32_t *place = &merger->places[use->function];
    bool is_new = *place == 0;
    struct heap_caller_row *row;

    if (is_new) {
        struct heap_caller_row fresh = {.function = function->name, .library = function->library};

        if (vector_push(&merger->rows, fresh) < 0)
            return -1;
        *place = (uint32_t)merger->rows.count;
    }
    row = &merger->rows.items[*place - 1];
    if (is_new || use->peak_bytes > row->peak_bytes) {
        row->rank = rank;
        row->via = use->via ? merger->functions[use->via].name : "";
        row->peak_bytes = use->peak_bytes;
        row->peak_variance = use->peak_variance;
    }
    row->mean_peak_bytes += use->peak_bytes;
    row->end_bytes = fmax(row->end_bytes, use->end_bytes);
    return 0;
}

static int order_by_peak(const void *left, const void *right)
{
    const struct heap_caller_row *a = left;
    const struct heap_caller_row *b = right;

    return ORDER(b->peak_bytes, a->peak_bytes)
               ?: ORDER(b->end_bytes, a->end_bytes)
                  ?: strcmp(a->function, b->function) ?: strcmp(a->library, b->library);
}

static int keep_rows(struct arena *arena, struct merger *merger, struct heap *heap)
{
    heap->rows = arena_array(arena, merger->rows.count, sizeof *heap->rows);
    if (!heap->rows)
        return -1;
    vector_sort(&merger->rows, order_by_peak);
    for (heap->count = 0; heap->count < merger->rows.count; heap->count++) {
        heap->rows[heap->count] = merger->rows.items[heap->count];
        heap->rows[heap->count].mean_peak_bytes /= heap->ranks_seen;
    }
    return 0;
}

static int merge_callers(struct analysis *analysis, const struct run *run, struct heap *heap)
{
    struct merger merger = {
        .functions = catalog_functions(analysis->catalog),
        .places = calloc(catalog_function_count(analysis->catalog), sizeof *merger.places),
    };
    int result = merger.places ? 0 : -1;

    for (uint32_t member = 0; member < run->ranks_reported; member++) {
        const struct process_heap *own = heap_data_of(run->processes[member])->heap;

        for (size_t i = 0; own && result == 0 && i < own->caller_count; i++)
            result = add_caller(&merger, &own->callers[i], run->rank_rows[member].rank);
    }
    if (result == 0)
        result = keep_rows(&analysis->arena, &merger, heap);
    vector_release(&merger.rows);
    free(merger.places);
    return result;
}

static void merge_totals(const struct run *run, struct heap *heap)
{
    double largest_bytes = -1;

    for (uint32_t member = 0; member < run->ranks_reported; member++) {
        const struct process_record *process = run->processes[member];
        const struct heap_data *data = heap_data_of(process);

        if (!data->heap) {
            if (heap->ranks_seen == member)
                heap->gap = data->gap;
            continue;
        }
        heap->ranks_seen++;
        heap->mean_peak_bytes += data->heap->total.peak_bytes;
        heap->end_bytes = fmax(heap->end_bytes, data->heap->total.end_bytes);
        if (data->heap->total.peak_bytes > largest_bytes) {
            largest_bytes = data->heap->total.peak_bytes;
            heap->largest = process;
            heap->largest_rank = run->rank_rows[member].rank;
        }
    }
    heap->mean_peak_bytes /= fmax(1, heap->ranks_seen);
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct heap *heap = run->sections[SECTION_HEAP];

    heap->asked_for = mode_text_has(run->processes[0]->node->upload.mode, MODE_HEAP);
    if (!heap->asked_for)
        return 0;
    merge_totals(run, heap);
    if (heap_find_growth(analysis->catalog, run, &heap->growth) < 0)
        return -1;
    return merge_callers(analysis, run, heap);
}

const struct section heap_section = {
    .name = "heap",
    .extension = &profile_heap__descriptor,
    .process_size = sizeof(struct heap_data),
    .run_size = sizeof(struct heap),
    .is_sound = heap_is_sound,
    .digest = heap_digest,
    .merge = merge,
    .to_json = heap_to_json,
    .text = &heap_text,
};
