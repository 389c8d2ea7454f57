/* The CPU time that a run spends turning numbers into text, and text into numbers. It is the
 * evidence for findings, and has no part of its own in the report. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_FORMATTING_FORMATTING_H
#define SITEPROF_ANALYSIS_SECTIONS_FORMATTING_FORMATTING_H

#include "analysis/core/job.h"

struct formatting {
    double cpu_s;  /* of all threads and ranks */
    double mean_s; /* these two are of a rank's time */
    double most_s;
    uint32_t most_rank;
    const char *call; /* that is charged with the most of it on the rank with the most; or NULL */

    /* Two parts of the mean rank's I/O that are not the file system's: formatting, and the rest of
     * the CPU time in the runtime's code for Fortran's READ and WRITE. */
    double io_s;
    double fortran_s;
};

static inline const struct formatting *formatting_of(const struct run *run)
{
    return run->sections[SECTION_FORMATTING];
}

#endif
