/* The lines of source that a run's CPU time fell in. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LINES_LINES_H
#define SITEPROF_ANALYSIS_SECTIONS_LINES_LINES_H

#include "analysis/core/job.h"
#include "analysis/core/records.h"
#include "analysis/report/fields.h"
#include "analysis/report/page.h"

/* All threads' CPU time in a line. The last three fields are for inlined code, else "" and 0. */
struct line_row {
    double cpu_s;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t call_line;
    const char *call_file;
    const char *inlined; /* "inner < outer" */
};

struct lines {
    struct line_row *rows; /* largest first */
    size_t count;
};

static inline const struct lines *lines_of(const struct run *run)
{
    return run->sections[SECTION_LINES];
}

/* For others who show a line: its way from the profile to JSON, and from that to text. */
bool line_is_sound(const ProfileLine *line, const NodeProfile *profile);
struct line_row line_digest(struct catalog *catalog, const struct digestion *digestion,
                            const ProfileLine *line);
void put_place(struct fields *object, const struct line_row *row);
struct phrase describe_place(const json_t *row);

extern const struct section_text lines_text;

#endif
