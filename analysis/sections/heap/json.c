/* The heap as JSON. */
#include "analysis/sections/heap/parts.h"
#include "common/base/bounds.h"

static const char *const gap_names[HEAP_GAPS] = {
    [HEAP_GAP_NOT_LOADED] = "not_loaded", [HEAP_GAP_OUTSIDE] = "outside",
    [HEAP_GAP_BRIEF] = "brief",           [HEAP_GAP_OWN_ALLOCATOR] = "own_allocator",
    [HEAP_GAP_SANITIZER] = "sanitizer",   [HEAP_GAP_INTERRUPTED] = "interrupted",
};

static json_t *caller_to_json(const struct heap_caller_row *row)
{
    struct fields fields = {json_object()};

    put_json(&fields, "function", json_string(row->function));
    put_text(&fields, "library", row->library);
    put_text(&fields, "via", row->via);
    put_amount(&fields, "peak_bytes", row->peak_bytes);
    put_amount(&fields, "peak_error_bytes", heap_error_bytes(row->peak_variance));
    put_count(&fields, "rank", row->rank);
    put_amount(&fields, "mean_peak_bytes", row->mean_peak_bytes);
    put_amount(&fields, "end_bytes", row->end_bytes);
    return fields.json;
}

static json_t *growth_to_json(const struct heap_growth *growth)
{
    struct fields fields = {json_object()};

    put_count(&fields, "rank", growth->rank);
    put_count(&fields, "ranks", growth->ranks);
    put_amount(&fields, "bytes_per_s", growth->steady.bytes_per_s);
    put_text(&fields, "function", growth->function);
    put_figure(&fields, "share_pct", growth->share_pct);
    put_figure(&fields, "limit_in_s", growth->limit_in_s);
    return fields.json;
}

/* Of the rank that grew fastest, or else of the largest. */
static json_t *history_to_json(const struct heap *whole)
{
    const struct heap_growth *growth = &whole->growth;
    const struct process_heap *heap = heap_data_of(growth->process ?: whole->largest)->heap;
    struct fields fields = {json_object()};
    struct fields slices = {json_array()};

    for (size_t i = 0; i < heap->slice_count; i++)
        put_item(&slices, amount_to_json(heap->slice_bytes[i]));
    put_count(&fields, "rank", growth->process ? growth->rank : whole->largest_rank);
    put_figure(&fields, "slice_s", heap->slice_s);
    put_json(&fields, "live_bytes", slices.json);
    return fields.json;
}

static void put_totals(struct fields *object, const struct heap *heap, bool with_history)
{
    const struct process_heap *largest = heap_data_of(heap->largest)->heap;

    put_amount(object, "peak_bytes", largest->total.peak_bytes);
    put_amount(object, "peak_error_bytes", heap_error_bytes(largest->total.peak_variance));
    put_count(object, "rank", heap->largest_rank);
    put_figure(object, "peak_s", largest->peak_s);
    put_amount(object, "mean_peak_bytes", heap->mean_peak_bytes);
    put_amount(object, "end_bytes", heap->end_bytes);
    put_json(object, "growth", heap->growth.process ? growth_to_json(&heap->growth) : json_null());
    put_json(object, "history", with_history ? history_to_json(heap) : json_null());
}

static json_t *run_heap_to_json(const struct run_json *view)
{
    const struct heap *heap = heap_of(view->run);
    uint32_t unseen = view->run->ranks_reported - heap->ranks_seen;
    size_t count = lesser(heap->count, view->bounds->functions);
    struct fields fields = {json_object()};
    struct fields callers = {json_array()};

    put_count(&fields, "ranks_unseen", unseen);
    put_text(&fields, "unseen", unseen > 0 ? gap_names[heap->gap] : NULL);
    if (heap->largest)
        put_totals(&fields, heap, view->bounds->timeline);
    for (size_t i = 0; i < count; i++)
        put_item(&callers, caller_to_json(&heap->rows[i]));
    put_json(&fields, "callers", callers.json);
    put_count(&fields, "callers_omitted", heap->count - count);
    return fields.json;
}

void heap_to_json(struct fields *object, const struct run_json *view)
{
    put_json(object, "heap", heap_of(view->run)->asked_for ? run_heap_to_json(view) : json_null());
}
