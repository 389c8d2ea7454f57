/* offload DEVICE ROUNDS HOST_MS KERNEL_MS
 *
 * Takes 30 GiB of a simulated GPU. In each round it prepares a batch on the host, where it sleeps,
 * and then waits for a kernel. It prints the share of its time in which its kernels ran. */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "tests/e2e/gpus/simulated_cudart.h"

__attribute__((noinline)) static void prepare_batch(long ms)
{
    struct timespec left = {ms / 1000, ms % 1000 * (long)NS_PER_MS};

    while (ms > 0 && nanosleep(&left, &left) != 0)
        continue;
}

int main(int argc, char **argv)
{
    uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t kernels_ns = 0;

    if (argc != 5)
        return EXIT_FAILURE;
    cudaSetDevice((int)strtol(argv[1], NULL, 10));
    cudaMalloc(30ULL << 30);
    for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
        uint64_t length_ns = strtoull(argv[4], NULL, 10) * NS_PER_MS;

        prepare_batch(strtol(argv[3], NULL, 10));
        cudaLaunchKernel(length_ns);
        cudaDeviceSynchronize();
        kernels_ns += length_ns;
    }
    printf("%.1f\n", 100 * (double)kernels_ns / (double)(clock_ns(CLOCK_MONOTONIC) - start_ns));
    return EXIT_SUCCESS;
}
