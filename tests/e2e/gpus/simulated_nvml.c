/* A simulated NVML, built on NVIDIA's own header, which the lint does not have.
 *
 *   SIMULATED_VISIBLE   the places of the GPUs that it lists, as under a device cgroup
 *   SIMULATED_KIND      hopper has GPM; mig makes each GPU one instance; or both
 *   SIMULATED_FAULT     mismatch, hang, hang-later or crash
 *   SIMULATED_STALL     a path that it looks up at its start, where it can be stuck in the kernel
 *
 * A GPU has 80 GiB. It draws 100 W, and 300 W while a kernel runs on half of its multiprocessors.
 */
#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

#include "common/base/bounds.h"
#include "tests/e2e/gpus/simulated_device.h"

#define GPUS 4
#define PERIOD_NS (NS_PER_S / 6)
#define RESERVED_BYTES (500ULL << 20)
#define READINGS_BEFORE_FAULT 4

struct nvmlDevice_st {
    unsigned place;
    bool is_instance;
    struct simulated_device *device;
};

struct nvmlGpmSample_st {
    uint64_t at_ns;
    struct simulated_device *device;
};

static struct nvmlDevice_st gpus[GPUS];
static struct nvmlDevice_st instances[GPUS];

static bool is_set(const char *variable, const char *word)
{
    return strstr(getenv(variable) ?: "", word);
}

static bool has_fault(const char *fault)
{
    return strcmp(getenv("SIMULATED_FAULT") ?: "", fault) == 0;
}

static const char *visible(void)
{
    return getenv("SIMULATED_VISIBLE") ?: "0123";
}

static double busy_ns(const struct simulated_device *device, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < lesser(device->kernel_count, DEVICE_KERNELS); i++)
        sum += excess(lesser(device->kernels[i].end_ns, to_ns),
                      greater(device->kernels[i].start_ns, from_ns));
    return (double)sum;
}

nvmlReturn_t nvmlInit_v2(void)
{
    const char *stall = getenv("SIMULATED_STALL");

    if (stall && access(stall, F_OK) < 0)
        return NVML_ERROR_UNKNOWN;
    while (has_fault("hang"))
        pause();
    if (has_fault("crash"))
        abort();
    for (unsigned i = 0; i < GPUS; i++) {
        gpus[i] = (struct nvmlDevice_st){i, false, simulated_device_open(i)};
        instances[i] = (struct nvmlDevice_st){i, true, gpus[i].device};
    }
    return has_fault("mismatch") ? NVML_ERROR_LIB_RM_VERSION_MISMATCH : NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    return result == NVML_ERROR_LIB_RM_VERSION_MISMATCH ? "Driver/library version mismatch" : "?";
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned)strlen(visible());
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *gpu)
{
    *gpu = &gpus[visible()[index] - '0'];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t gpu, char *uuid, unsigned length)
{
    snprintf(uuid, length, "%s-0000000%u", gpu->is_instance ? "MIG" : "GPU", gpu->place);
    return length < NVML_DEVICE_UUID_V2_BUFFER_SIZE ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t gpu, char *name, unsigned length)
{
    snprintf(name, length, "Simulated GPU%s", gpu->is_instance ? " MIG 7g.80gb" : "");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t gpu, unsigned *minor)
{
    *minor = (unsigned)simulated_minors()[gpu->place] - '0';
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t gpu, unsigned *mode, unsigned *pending)
{
    *mode = *pending = NVML_DEVICE_MIG_ENABLE;
    return is_set("SIMULATED_KIND", "mig") && gpu ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t gpu, unsigned *count)
{
    *count = gpu->is_instance ? 0 : 7;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t gpu, unsigned index,
                                                 nvmlDevice_t *instance)
{
    *instance = &instances[gpu->place];
    return index == 2 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t gpu, unsigned *id)
{
    *id = 5;
    return gpu->is_instance ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t gpu, nvmlUtilization_t *utilization)
{
    static unsigned readings;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    while (++readings > READINGS_BEFORE_FAULT && has_fault("hang-later"))
        pause();
    utilization->gpu =
        (unsigned)(0.5 + 100 * busy_ns(gpu->device, now_ns - PERIOD_NS, now_ns) / PERIOD_NS);
    utilization->memory = 1;
    return is_set("SIMULATED_KIND", "mig") ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

static bool lives(const struct simulated_device *device, size_t context)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d", device->contexts[context].pid);
    return access(path, F_OK) == 0;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t gpu, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    *memory = (nvmlMemory_v2_t){nvmlMemory_v2, .total = 80ULL << 30, .reserved = RESERVED_BYTES};
    for (size_t i = 0; i < DEVICE_CONTEXTS; i++)
        memory->used += lives(gpu->device, i) ? gpu->device->contexts[i].bytes : 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t gpu, unsigned *count,
                                                  nvmlProcessInfo_v1_t *infos)
{
    if (*count < DEVICE_CONTEXTS)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    *count = 0;
    for (size_t i = 0; i < DEVICE_CONTEXTS; i++) {
        if (lives(gpu->device, i))
            infos[(*count)++] = (nvmlProcessInfo_v1_t){(unsigned)gpu->device->contexts[i].pid,
                                                       gpu->device->contexts[i].bytes};
    }
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t gpu, unsigned long long *energy_mj)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

    *energy_mj =
        (unsigned long long)((100 * (double)now_ns + 200 * busy_ns(gpu->device, 0, now_ns)) / 1e6);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t gpu, nvmlClockType_t type, unsigned *clock_mhz)
{
    *clock_mhz = type != NVML_CLOCK_SM ? 2600 : gpu->place == 3 ? 700 : 1400;
    return NVML_SUCCESS;
}

/* The last GPU is too hot, and the others are only at their power cap. */
nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t gpu, unsigned long long *reasons)
{
    *reasons =
        gpu->place == 3 ? nvmlClocksEventReasonSwThermalSlowdown : nvmlClocksEventReasonSwPowerCap;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmQueryDeviceSupport(nvmlDevice_t gpu, nvmlGpmSupport_t *support)
{
    support->isSupportedDevice = gpu && is_set("SIMULATED_KIND", "hopper");
    return support->version == NVML_GPM_SUPPORT_VERSION ? NVML_SUCCESS
                                                        : NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t *sample)
{
    *sample = calloc(1, sizeof **sample);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t gpu, nvmlGpmSample_t sample)
{
    *sample = (struct nvmlGpmSample_st){clock_ns(CLOCK_MONOTONIC), gpu->device};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlGpmMigSampleGet(nvmlDevice_t gpu, unsigned id, nvmlGpmSample_t sample)
{
    return gpu->is_instance || id != 5 ? NVML_ERROR_INVALID_ARGUMENT
                                       : nvmlGpmSampleGet(gpu, sample);
}

nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t *query)
{
    uint64_t from_ns = query->sample1->at_ns;
    uint64_t to_ns = query->sample2->at_ns;
    double share = busy_ns(query->sample1->device, from_ns, to_ns) / (double)(to_ns - from_ns);

    if (query->version != NVML_GPM_METRICS_GET_VERSION || to_ns < from_ns + 100 * NS_PER_MS)
        return NVML_ERROR_INVALID_ARGUMENT;
    for (nvmlGpmMetric_t *metric = query->metrics; metric < query->metrics + query->numMetrics;
         metric++) {
        metric->nvmlReturn = NVML_SUCCESS;
        if (metric->metricId == NVML_GPM_METRIC_GRAPHICS_UTIL)
            metric->value = 100 * share;
        else if (metric->metricId == NVML_GPM_METRIC_SM_UTIL)
            metric->value = 50 * share;
        else if (metric->metricId == NVML_GPM_METRIC_ANY_TENSOR_UTIL)
            metric->value = 20 * share;
        else
            metric->nvmlReturn = NVML_ERROR_NOT_SUPPORTED;
    }
    return NVML_SUCCESS;
}
#endif
