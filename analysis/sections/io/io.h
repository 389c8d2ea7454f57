/* The kernel's counts of a run's read(2), write(2) and their kin. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_IO_IO_H
#define SITEPROF_ANALYSIS_SECTIONS_IO_IO_H

#include "analysis/core/job.h"

/* Of a process, or summed over a run's. NAN unless all are known. */
struct kernel_io {
    double read_bytes;
    double written_bytes;
    double calls;
};

static inline const struct kernel_io *kernel_io_of(const struct run *run)
{
    return run->sections[SECTION_IO];
}

extern const struct section_text io_text;

#endif
