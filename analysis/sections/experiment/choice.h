/* Which mode would tell more of a run than lite has. docs/report.md gives the rules. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_EXPERIMENT_CHOICE_H
#define SITEPROF_ANALYSIS_SECTIONS_EXPERIMENT_CHOICE_H

#include "analysis/core/job.h"
#include "analysis/report/page.h"

struct experiment {
    const char *mode; /* NULL if none would */
    const char *purpose;
    struct phrase functions; /* for mode counts */
};

/* Once the run has been judged. */
struct experiment experiment_choose(const struct run *run);

#endif
