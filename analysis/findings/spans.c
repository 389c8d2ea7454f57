#include "analysis/findings/spans.h"

#include <math.h>

#include "common/base/bounds.h"
#include "common/base/order.h"

void spans_add(struct spans *spans, struct holder holder, uint64_t start_us, uint64_t end_us,
               double amount)
{
    struct span_edge rise = {holder, start_us, amount, 0};
    struct span_edge fall = {holder, greater(end_us, start_us + 1), -amount, 0};

    if (amount > 0 && isfinite(amount))
        spans->failed |=
            vector_push(&spans->edges, rise) < 0 || vector_push(&spans->edges, fall) < 0;
}

static int order_edges(const void *left, const void *right)
{
    const struct span_edge *a = left;
    const struct span_edge *b = right;

    return ORDER((uintptr_t)a->holder.owner, (uintptr_t)b->holder.owner)
               ?: ORDER(a->holder.index, b->holder.index)
               ?: ORDER(a->at_us, b->at_us) ?: ORDER(a->change, b->change);
}

/* Each holder's edges add up to nothing, so one running sum serves them all. */
double spans_peak(struct spans *spans)
{
    double level = 0;
    double peak = 0;

    vector_sort(&spans->edges, order_edges);
    for (size_t i = 0; i < spans->edges.count; i++) {
        level += spans->edges.items[i].change;
        spans->edges.items[i].level = level;
        peak = fmax(peak, level);
    }
    return peak;
}

double spans_peak_between(const struct spans *spans, uint64_t start_us, uint64_t end_us)
{
    double peak = 0;

    for (size_t i = 0; i < spans->edges.count && spans->edges.items[i].at_us < end_us; i++) {
        const struct span_edge *edge = &spans->edges.items[i];

        peak = edge->at_us <= start_us ? edge->level : fmax(peak, edge->level);
    }
    return peak;
}

void spans_release(struct spans *spans)
{
    vector_release(&spans->edges);
}
