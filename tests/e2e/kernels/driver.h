/* A simulated CUDA driver, whose kernels and copies take the time that they are told to. */
#ifndef SITEPROF_TESTS_E2E_KERNELS_DRIVER_H
#define SITEPROF_TESTS_E2E_KERNELS_DRIVER_H

#include <stdint.h>

enum work_type {
    WORK_KERNEL,
    WORK_GRAPH, /* of three runs of the kernel */
    WORK_TO_DEVICE,
    WORK_TO_PEER,
    WORK_MEMSET,
    WORK_REFUSED, /* a launch that fails */
};

struct work {
    enum work_type type;
    const char *symbol;
    uint64_t ns; /* 0 for a record with no times */
    uint64_t bytes;
};

/* As cuInit does, it loads the library of CUDA_INJECTION64_PATH. */
int cuStart(unsigned flags);

void cuSubmit(const struct work *work);
void cuWait(int ms);

/* Set by the simulated CUPTI. */
extern void (*cuObserver)(const struct work *work);

#endif
