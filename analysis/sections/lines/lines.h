/* The lines of source that a run's CPU time fell in. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LINES_LINES_H
#define SITEPROF_ANALYSIS_SECTIONS_LINES_LINES_H

#include "analysis/core/job.h"
#include "analysis/core/records.h"
#include "analysis/report/fields.h"
#include "analysis/report/page.h"
#include "analysis/sections/lines/rows.h"

static inline const struct lines *lines_of(const struct run *run)
{
    return run->sections[SECTION_LINES];
}

/* For others who show a line: its way from the profile to JSON, and from that to text. */
bool line_is_sound(const ProfileLine *line, const NodeProfile *profile);
const char *line_function_name(struct catalog *catalog, const struct digestion *digestion,
                               uint32_t function);
struct line_row line_digest(struct catalog *catalog, const struct digestion *digestion,
                            const ProfileLine *line);
void put_place(struct fields *object, const struct line_row *row);
struct phrase describe_place(const json_t *row);

extern const struct section_text lines_text;

#endif
