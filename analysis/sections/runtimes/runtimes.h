/* Which library decides how many threads a run has, and which kernel its BLAS chose. Advice takes
 * the names of its variables from this. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_RUNTIMES_RUNTIMES_H
#define SITEPROF_ANALYSIS_SECTIONS_RUNTIMES_RUNTIMES_H

#include "analysis/core/job.h"
#include "analysis/sections/runtimes/kernels.h"

enum threading {
    THREADING_OWN, /* the program starts its threads itself, if it has any */
    THREADING_OPENMP,
    THREADING_OPENBLAS,
    THREADING_MKL,
    THREADING_BLIS,
    THREADING_COUNT,
};

/* Time in BLAS kernels that use less than the CPU has. */
struct narrow_kernel {
    const struct kernel_family *family; /* of the heaviest one; NULL if there is none */
    const char *name;
    float cpu_s;    /* in all of them */
    uint8_t cpu;    /* the InstructionSet that each CPU under them has */
    uint8_t offers; /* 1 << each InstructionSet that OPENBLAS_CORETYPE can choose in each build */
};

struct runtimes {
    /* What started the threads that did most of the work beside the main ones. With no such
     * threads, what could share out much of the main threads' work. */
    enum threading threading;
    struct narrow_kernel kernel;
};

static inline const struct runtimes *runtimes_of(const struct run *run)
{
    return run->sections[SECTION_RUNTIMES];
}

/* The variable that sets the number of threads, or NULL for the program's own. */
const char *threading_variable(enum threading threading);

#endif
