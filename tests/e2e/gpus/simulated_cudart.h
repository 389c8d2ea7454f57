/* These have the names of CUDA's calls, and parameters of their own. */
#ifndef SITEPROF_TESTS_E2E_GPUS_SIMULATED_CUDART_H
#define SITEPROF_TESTS_E2E_GPUS_SIMULATED_CUDART_H

#include <stdint.h>

void cudaSetDevice(int ordinal);
void cudaMalloc(uint64_t bytes);
void cudaLaunchKernel(uint64_t length_ns);
void cudaDeviceSynchronize(void);

#endif
