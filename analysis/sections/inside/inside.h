/* What lies inside the library calls that are charged with the ranks' time. A node's ranks of
 * one run are added up as they arrive, so this takes no memory for each rank.
 *
 * A frame with no name counts as part of the named one that called it. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_INSIDE_INSIDE_H
#define SITEPROF_ANALYSIS_SECTIONS_INSIDE_INSIDE_H

#include <jansson.h>

#include "analysis/core/job.h"

#define INNER_CALLERS_MAX 5

struct inner_caller {
    const char *name;
    double mean_s;
};

/* One function, as far as it ran inside one library call. Times are a rank's mean. */
struct inner_function {
    const char *call;
    const char *name;
    const char *library;
    enum group group;
    uint32_t depth; /* of two with equal times, the caller comes first */
    double total_s;
    double self_s; /* 0 for a function that is charged itself, such as a callback */
    struct inner_caller callers[INNER_CALLERS_MAX]; /* largest first */
    size_t caller_count;
};

struct inside {
    struct inner_function *functions; /* by total time, largest first */
    size_t count;
};

extern const struct section_text inside_text;

struct page;

/* For --callers: prints the inner functions with `part` in their name, and returns how many. */
size_t print_inner_callers(struct page *page, const json_t *run, const char *part);

#endif
