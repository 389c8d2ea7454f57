/* A simulated CUDA runtime, whose kernels are only entries in a simulated device's list. */
#include "tests/e2e/gpus/simulated_cudart.h"

#include <stdatomic.h>
#include <string.h>

#include "common/base/bounds.h"
#include "tests/e2e/gpus/simulated_device.h"

static struct simulated_device *device;
static uint32_t context;
static uint64_t done_at_ns;

/* As without a device cgroup. A simulated UUID ends in its device's place. */
static unsigned place_of(int ordinal)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES") ?: "0,1,2,3";

    for (int i = 0; i < ordinal && list; i++)
        list = strchr(list + 1, ',');
    if (!list)
        abort();
    return (unsigned)(list[strcspn(list + 1, ",")] - '0');
}

void cudaSetDevice(int ordinal)
{
    device = simulated_device_open(place_of(ordinal));
    context = device->context_count++ % DEVICE_CONTEXTS;
    device->contexts[context].pid = getpid();
}

void cudaMalloc(uint64_t bytes)
{
    device->contexts[context].bytes += bytes;
}

void cudaLaunchKernel(uint64_t length_ns)
{
    uint32_t index = device->kernel_count++ % DEVICE_KERNELS;
    uint64_t free_at_ns = device->free_at_ns;

    do
        done_at_ns = greater(free_at_ns, clock_ns(CLOCK_MONOTONIC)) + length_ns;
    while (!atomic_compare_exchange_strong(&device->free_at_ns, &free_at_ns, done_at_ns));
    device->kernels[index].start_ns = done_at_ns - length_ns;
    device->kernels[index].end_ns = done_at_ns;
}

void cudaDeviceSynchronize(void)
{
    struct timespec until = {(time_t)(done_at_ns / NS_PER_S), (long)(done_at_ns % NS_PER_S)};

    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) != 0)
        continue;
}
