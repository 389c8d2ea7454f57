/* The live heap by caller, of mode heap. docs/heap.md defines the figures. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_HEAP_HEAP_H
#define SITEPROF_ANALYSIS_SECTIONS_HEAP_HEAP_H

#include "analysis/core/records.h"

#define NAME_UNKNOWN_CALLER "[caller unknown]"

/* Why a process's allocations were not seen. */
enum heap_gap {
    HEAP_GAP_NOT_LOADED,
    HEAP_GAP_OUTSIDE,
    HEAP_GAP_BRIEF,
    HEAP_GAP_OWN_ALLOCATOR,
    HEAP_GAP_SANITIZER,
    HEAP_GAP_INTERRUPTED,
    HEAP_GAPS
};

/* A caller, or all of them together, in one process. Functions are the catalog's numbers. */
struct heap_use {
    uint32_t function;
    uint32_t via; /* what it called for most of that; 0 for the allocator itself */
    double peak_bytes;
    double peak_variance;
    double end_bytes;
    double bytes_per_s; /* its growth in the second half */
};

/* A rise that lasted to the end. Its rate is 0 if there was none. */
struct steady_growth {
    double bytes_per_s;
    double from_s;
    double until_s;
};

/* A process whose allocations were seen. */
struct process_heap {
    struct heap_use total;
    struct heap_use *callers; /* the largest */
    size_t caller_count;
    double peak_s;
    double slice_s;
    float slice_bytes[LIMIT_HEAP_SLICES];
    size_t slice_count;
    struct steady_growth growth;
};

struct heap_caller_row {
    const char *function;
    const char *library;
    const char *via; /* or "" */
    uint32_t rank;   /* that had the most at its peak; the next two are its */
    double peak_bytes;
    double peak_variance;
    double mean_peak_bytes;
    double end_bytes; /* the most of any rank */
};

/* Of the process that grew fastest. */
struct heap_growth {
    const struct process_record *process; /* NULL if none grew steadily */
    uint32_t rank;
    uint32_t ranks; /* that did */
    struct steady_growth steady;
    const char *function; /* that grew fastest in it, or NULL */
    double share_pct;     /* that function's of the growth */
    bool resident;        /* resident memory rose too */
    double limit_kib;     /* of the node that would be full first */
    double limit_in_s;    /* from its end; NAN if that cannot be told */
};

struct heap {
    bool asked_for;
    uint32_t ranks_seen;
    enum heap_gap gap; /* of the first rank that was not */

    const struct process_record *largest; /* by its peak; NULL if none was seen */
    uint32_t largest_rank;
    double mean_peak_bytes;
    double end_bytes;             /* the most of any rank */
    struct heap_caller_row *rows; /* by peak_bytes, largest first */
    size_t count;
    struct heap_growth growth;
};

static inline const struct heap *heap_of(const struct run *run)
{
    return run->sections[SECTION_HEAP];
}

/* The section's struct for each process. */
struct heap_data {
    const struct process_heap *heap; /* NULL if it was not seen */
    enum heap_gap gap;
};

static inline struct heap_data *heap_data_of(const struct process_record *process)
{
    return process_data(process, SECTION_HEAP);
}

/* Half the 95% interval of an estimate. */
static inline double heap_error_bytes(double variance)
{
    return 1.96 * sqrt(variance);
}

#endif
