/* The inner kernels of tuned BLAS libraries, whose names tell which instructions they use. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_RUNTIMES_KERNELS_H
#define SITEPROF_ANALYSIS_SECTIONS_RUNTIMES_KERNELS_H

#include "profile.pb-c.h"

enum blas_library {
    BLAS_OPENBLAS,
    BLAS_MKL,
    BLAS_BLIS,
};

struct kernel_family {
    const char *pattern;
    enum blas_library library;
    InstructionSet instructions;
};

/* NULL unless the function is a kernel of the matrix routines that uses less than AVX-512. */
const struct kernel_family *kernel_family_of(const char *function);

#endif
