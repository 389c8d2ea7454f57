/* As much of NVML's binary interface as the reader uses. tests/e2e/gpus/nvml_agrees.c holds it to
 * NVIDIA's own header. Every call returns 0 for success. */
#ifndef SITEPROF_SAMPLER_GPU_READER_NVML_CALLS_H
#define SITEPROF_SAMPLER_GPU_READER_NVML_CALLS_H

#include <stdbool.h>

#define NVIDIA_LIBRARY "libnvidia-ml.so.1"
#define NVIDIA_MIG_IS_ON 1
#define NVIDIA_SM_CLOCK 1
#define NVIDIA_MEMORY_VERSION (sizeof(struct nvidia_memory_v2) | 2U << 24)
#define NVIDIA_GPM_VERSION 1
#define NVIDIA_GPM_BUSY 1
#define NVIDIA_GPM_SM 2
#define NVIDIA_GPM_TENSOR 5

/* The reasons for a low clock that are a fault: heat, and a power supply that asks for less. The
 * power cap is not among them, since every hard-working device meets it. */
#define NVIDIA_SLOWED (0x8 | 0x20 | 0x40 | 0x80)

/* The library's own list grows with each release: 333 in CUDA 13.2. */
#define NVIDIA_GPM_ROOM 2048

struct nvidia_utilization {
    unsigned kernels_pct;
    unsigned memory_pct;
};

/* In bytes. Here `used` includes what the driver sets aside. */
struct nvidia_memory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct nvidia_memory_v2 {
    unsigned version;
    unsigned long long total;
    unsigned long long reserved;
    unsigned long long free;
    unsigned long long used;
};

/* Of the calls without a version, which have never changed. */
struct nvidia_process {
    unsigned pid;
    unsigned long long bytes;
};

struct nvidia_gpm_support {
    unsigned version;
    unsigned supported;
};

struct nvidia_gpm_metric {
    unsigned id;
    int status;
    double pct;
    char *texts[3];
};

struct nvidia_gpm_query {
    unsigned version;
    unsigned count;
    void *earlier;
    void *later;
    struct nvidia_gpm_metric metrics[NVIDIA_GPM_ROOM];
};

/* Our name, NVML's, and the parameters. An older driver lacks some. */
#define NVIDIA_CALLS(X)                                                                            \
    X(init, nvmlInit_v2, (void))                                                                   \
    X(count, nvmlDeviceGetCount_v2, (unsigned *))                                                  \
    X(device, nvmlDeviceGetHandleByIndex_v2, (unsigned, void **))                                  \
    X(uuid, nvmlDeviceGetUUID, (void *, char *, unsigned))                                         \
    X(name, nvmlDeviceGetName, (void *, char *, unsigned))                                         \
    X(minor, nvmlDeviceGetMinorNumber, (void *, unsigned *))                                       \
    X(utilization, nvmlDeviceGetUtilizationRates, (void *, struct nvidia_utilization *))           \
    X(memory, nvmlDeviceGetMemoryInfo, (void *, struct nvidia_memory *))                           \
    X(memory_v2, nvmlDeviceGetMemoryInfo_v2, (void *, struct nvidia_memory_v2 *))                  \
    X(power_mw, nvmlDeviceGetPowerUsage, (void *, unsigned *))                                     \
    X(energy_mj, nvmlDeviceGetTotalEnergyConsumption, (void *, unsigned long long *))              \
    X(clock_mhz, nvmlDeviceGetClockInfo, (void *, unsigned, unsigned *))                           \
    X(reasons, nvmlDeviceGetCurrentClocksEventReasons, (void *, unsigned long long *))             \
    X(old_reasons, nvmlDeviceGetCurrentClocksThrottleReasons, (void *, unsigned long long *))      \
    X(processes, nvmlDeviceGetComputeRunningProcesses,                                             \
      (void *, unsigned *, struct nvidia_process *))                                               \
    X(mps_processes, nvmlDeviceGetMPSComputeRunningProcesses,                                      \
      (void *, unsigned *, struct nvidia_process *))                                               \
    X(mig_mode, nvmlDeviceGetMigMode, (void *, unsigned *, unsigned *))                            \
    X(instances, nvmlDeviceGetMaxMigDeviceCount, (void *, unsigned *))                             \
    X(instance, nvmlDeviceGetMigDeviceHandleByIndex, (void *, unsigned, void **))                  \
    X(instance_id, nvmlDeviceGetGpuInstanceId, (void *, unsigned *))                               \
    X(gpm_support, nvmlGpmQueryDeviceSupport, (void *, struct nvidia_gpm_support *))               \
    X(gpm_allocate, nvmlGpmSampleAlloc, (void **))                                                 \
    X(gpm_sample, nvmlGpmSampleGet, (void *, void *))                                              \
    X(gpm_instance_sample, nvmlGpmMigSampleGet, (void *, unsigned, void *))                        \
    X(gpm_metrics, nvmlGpmMetricsGet, (struct nvidia_gpm_query *))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define NVIDIA_MEMBER(name, symbol, parameters) int(*name) parameters;

struct nvml_calls {
    NVIDIA_CALLS(NVIDIA_MEMBER)
    const char *(*error_text)(int status);
};

/* Fails if there is no library. A call that it lacks is left NULL. */
bool nvml_calls_load(struct nvml_calls *calls);

#endif
