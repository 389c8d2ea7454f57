/* Amounts that are held for a stretch of time, such as cores or memory, and the most at once. */
#ifndef SITEPROF_ANALYSIS_FINDINGS_SPANS_H
#define SITEPROF_ANALYSIS_FINDINGS_SPANS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/vector.h"

/* Only the amounts of one holder add up. */
struct holder {
    const void *owner;
    uint32_t index;
};

struct span_edge {
    struct holder holder;
    uint64_t at_us;
    double change;
    double level; /* from then on; set by spans_peak() */
};

struct spans {
    VECTOR(struct span_edge) edges;
    bool failed; /* for lack of memory */
};

/* A span of no length holds its amount for an instant. One of no amount, or of NAN, is left out. */
void spans_add(struct spans *spans, struct holder holder, uint64_t start_us, uint64_t end_us,
               double amount);

/* The most that any holder had at once. It puts the edges in order, by holder and time. */
double spans_peak(struct spans *spans);

/* After spans_peak(), and with one holder: the most between two moments. */
double spans_peak_between(const struct spans *spans, uint64_t start_us, uint64_t end_us);

void spans_release(struct spans *spans);

#endif
