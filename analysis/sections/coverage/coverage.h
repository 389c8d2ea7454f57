/* How much of a run's time has a place and a name, and so can be judged. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_COVERAGE_COVERAGE_H
#define SITEPROF_ANALYSIS_SECTIONS_COVERAGE_COVERAGE_H

#include "analysis/core/job.h"

enum unnamed_cause {
    UNNAMED_STRIPPED,    /* no symbol covers the code */
    UNNAMED_GENERATED,   /* the code is in no file */
    UNNAMED_INTERPRETED, /* only the interpreter's own functions are known */
};

/* What mode jit would add to a run that was profiled without it. */
enum jit_gain {
    JIT_GAIN_NONE,
    JIT_GAIN_NAMES,
    JIT_GAIN_CALLERS,
};

struct coverage {
    double unnamed_s; /* these two are parts of the run's time_s */
    double unplaced_s;
    const char *unnamed_library; /* with the most of unnamed_s; these two hold if there is any */
    enum unnamed_cause unnamed_cause;
    enum jit_gain jit_gain;
};

static inline const struct coverage *coverage_of(const struct run *run)
{
    return run->sections[SECTION_COVERAGE];
}

extern const struct section_text coverage_text;

#endif
