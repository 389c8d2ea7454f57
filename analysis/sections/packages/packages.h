/* The interpreter that a run used, and the installed packages on its stacks. A node's ranks of one
 * run are added up as they arrive, so the packages take no memory for each rank. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_PACKAGES_PACKAGES_H
#define SITEPROF_ANALYSIS_SECTIONS_PACKAGES_PACKAGES_H

#include "analysis/core/job.h"

struct interpreter_row {
    const char *language; /* NULL if there is none */
    const char *version;  /* "" if not known, as is a package's */
    bool frames_read;
    bool free_threaded;
};

/* Both times are sums over all threads and ranks. */
struct package_row {
    const char *language;
    const char *name;
    const char *version;
    double cpu_s;    /* with it as the innermost package, outside imports and the user's code */
    double import_s; /* on a CPU or blocked, in its import and in all that this imported */
};

struct packages {
    struct interpreter_row interpreter;
    struct package_row *rows; /* by cpu_s, largest first */
    size_t count;
};

extern const struct section_text packages_text;

static inline const struct packages *packages_of(const struct run *run)
{
    return run->sections[SECTION_PACKAGES];
}

#endif
