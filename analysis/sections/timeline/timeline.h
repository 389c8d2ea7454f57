/* How a run changed over time. Each process's ticks are cut into slices of a dozen bytes, and those
 * are merged. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TIMELINE_TIMELINE_H
#define SITEPROF_ANALYSIS_SECTIONS_TIMELINE_TIMELINE_H

#include "analysis/core/job.h"
#include "analysis/report/fields.h"

/* One slice of a run, across the ranks that lived in it. */
struct timeline_row {
    uint32_t ranks;
    const char *function; /* that led in the most ranks, or "" */
    struct spread activity_pct[ACTIVITY_COUNT];
    struct spread rss_kib;
    struct spread read_kib;
    struct spread written_kib;
};

struct timeline {
    struct timeline_row *rows;
    size_t count;
    double slice_s;
};

static inline const struct timeline *timeline_of(const struct run *run)
{
    return run->sections[SECTION_TIMELINE];
}

void timeline_to_json(struct fields *object, const struct run_json *view);
extern const struct section_text timeline_text;

#endif
