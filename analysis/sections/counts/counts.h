/* The calls of the functions that SITEPROF_FUNCTIONS names. docs/counts.md defines the figures. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_COUNTS_COUNTS_H
#define SITEPROF_ANALYSIS_SECTIONS_COUNTS_COUNTS_H

#include "analysis/core/job.h"
#include "common/inject/counting.h"

#define SIZES_MAX 3
#define SIZE_ROWS_MAX 20 /* of one function */

/* The calls of a routine of BLAS with the same matrix sizes. */
struct size_row {
    uint32_t function; /* of the catalog */
    uint32_t sizes[SIZES_MAX];
    uint8_t dimensions;
    bool rounded; /* down to powers of two */
    double calls;
};

/* The spreads are across the ranks that were counted. */
struct count_row {
    uint32_t function; /* of the catalog */
    const char *name;
    const char *library;
    enum group group;
    enum doubt doubt;
    struct spread calls;
    struct spread time_s;      /* inside it, summed over a rank's threads */
    struct spread rank_time_s; /* the same of the rank's own time; see delegation.h */
    double total_calls;
    const struct size_row *sizes; /* of all ranks, the most frequent first */
    size_t size_count;
};

struct counts {
    bool were_asked_for;
    bool has_wishes;
    bool overflowed;
    uint32_t ranks_counted;
    struct count_row *rows; /* by time and then calls, largest first */
    size_t count;
    struct count_row *uncounted; /* of these only the names and the doubt are set */
    size_t uncounted_count;
};

static inline const struct counts *counts_of(const struct run *run)
{
    return run->sections[SECTION_COUNTS];
}

extern const struct section_text counts_text;

#endif
