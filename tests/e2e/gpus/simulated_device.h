/* A simulated GPU: the file dev/nvidiaMINOR below $SIMULATED_GPUS, which the simulated runtime
 * writes and the simulated NVML reads. */
#ifndef SITEPROF_TESTS_E2E_GPUS_SIMULATED_DEVICE_H
#define SITEPROF_TESTS_E2E_GPUS_SIMULATED_DEVICE_H

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/clock.h"

#define DEVICE_CONTEXTS 16
#define DEVICE_KERNELS 4096

/* Nothing is ever taken off its lists. */
struct simulated_device {
    _Atomic uint64_t free_at_ns;
    _Atomic uint32_t context_count;
    _Atomic uint32_t kernel_count;
    struct {
        pid_t pid;
        uint64_t bytes;
    } contexts[DEVICE_CONTEXTS];
    struct {
        uint64_t start_ns;
        uint64_t end_ns;
    } kernels[DEVICE_KERNELS];
};

/* The minor numbers of the node's GPUs, in the order of the bus. */
static inline const char *simulated_minors(void)
{
    return getenv("SIMULATED_MINORS") ?: "0123";
}

static inline struct simulated_device *simulated_device_open(unsigned place)
{
    char path[4096];
    void *device;
    int fd;

    snprintf(path, sizeof path, "%s/dev/nvidia%c", getenv("SIMULATED_GPUS"),
             simulated_minors()[place]);
    fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0 || ftruncate(fd, sizeof(struct simulated_device)) < 0)
        abort();
    device = mmap(NULL, sizeof(struct simulated_device), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return device;
}

#endif
