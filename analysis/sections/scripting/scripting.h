/* Where a Python script's time goes, as far as advice needs it beside the table of functions. All
 * times are parts of a mean rank's. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_SCRIPTING_SCRIPTING_H
#define SITEPROF_ANALYSIS_SECTIONS_SCRIPTING_SCRIPTING_H

#include "analysis/core/job.h"

/* A line of the user's in a loop that the interpreter steps through. */
struct loop_line {
    const char *function; /* NULL if there is none */
    const char *file;
    const char *call; /* the call of pandas that it makes for each row, or NULL */
    uint32_t line;
    float seconds;
};

struct scripting {
    float loop_s;     /* on such lines */
    float row_wise_s; /* the part of that in pandas */
    struct loop_line heaviest;
    float compiling_s; /* in imports, because the modules have no cached bytecode */
};

static inline const struct scripting *scripting_of(const struct run *run)
{
    return run->sections[SECTION_SCRIPTING];
}

#endif
