/* The program and library files on a run's stacks, each with the CPU time in its own code. A node's
 * ranks of one run are added up as they arrive, so this takes no memory for each rank. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LIBRARIES_LIBRARIES_H
#define SITEPROF_ANALYSIS_SECTIONS_LIBRARIES_LIBRARIES_H

#include "analysis/core/job.h"

/* One build of a program or library that was on a sampled stack. */
struct library_row {
    const char *name; /* of the file */
    const char *path;
    const char *build_id;   /* in hex, or "" */
    const char *content_id; /* likewise; only a file with no build id has one */
    double cpu_s;           /* all threads' time in its own code, whoever called it */
};

struct libraries {
    struct library_row *rows; /* largest first */
    size_t count;
};

static inline const struct libraries *libraries_of(const struct run *run)
{
    return run->sections[SECTION_LIBRARIES];
}

#endif
