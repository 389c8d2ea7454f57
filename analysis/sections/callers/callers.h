/* Who calls whom, in the ranks' time. A node's ranks of one run are added up as they arrive, so
 * this takes no memory for each rank. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_CALLERS_CALLERS_H
#define SITEPROF_ANALYSIS_SECTIONS_CALLERS_CALLERS_H

#include "analysis/core/job.h"

/* The ranks' time in `callee` and below it, when `caller` called it. */
struct call_row {
    const char *caller;
    const char *callee;
    enum group group; /* the callee's */
    bool from_interpreter;
    double mean_s;
};

struct callers {
    struct call_row *calls; /* largest first */
    size_t count;
};

static inline const struct callers *callers_of(const struct run *run)
{
    return run->sections[SECTION_CALLERS];
}

extern const struct section_text callers_text;

#endif
