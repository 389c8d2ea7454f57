/* Compiles only if what the reader declares of NVML is as NVIDIA's header has it. The lint does not
 * have that header. */
#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <assert.h>
#include <nvml.h>
#include <stddef.h>

#include "sampler/gpu_reader/nvml_calls.h"

#define SAME(ours, theirs) static_assert((long long)(ours) == (long long)(theirs), #ours)
#define SAME_SIZE(ours, theirs) SAME(sizeof(struct ours), sizeof(theirs))
#define SAME_FIELD(ours, our_field, theirs, their_field)                                           \
    SAME(offsetof(struct ours, our_field), offsetof(theirs, their_field))

SAME(NVIDIA_MIG_IS_ON, NVML_DEVICE_MIG_ENABLE);
SAME(NVIDIA_SM_CLOCK, NVML_CLOCK_SM);
SAME(NVIDIA_MEMORY_VERSION, nvmlMemory_v2);
SAME(NVIDIA_GPM_VERSION, NVML_GPM_SUPPORT_VERSION);
SAME(NVIDIA_GPM_VERSION, NVML_GPM_METRICS_GET_VERSION);
SAME(NVIDIA_GPM_BUSY, NVML_GPM_METRIC_GRAPHICS_UTIL);
SAME(NVIDIA_GPM_SM, NVML_GPM_METRIC_SM_UTIL);
SAME(NVIDIA_GPM_TENSOR, NVML_GPM_METRIC_ANY_TENSOR_UTIL);
SAME(NVIDIA_SLOWED, nvmlClocksThrottleReasonHwSlowdown | nvmlClocksEventReasonSwThermalSlowdown
                        | nvmlClocksThrottleReasonHwThermalSlowdown
                        | nvmlClocksThrottleReasonHwPowerBrakeSlowdown);

SAME_SIZE(nvidia_utilization, nvmlUtilization_t);
SAME_FIELD(nvidia_utilization, kernels_pct, nvmlUtilization_t, gpu);
SAME_SIZE(nvidia_memory, nvmlMemory_t);
SAME_FIELD(nvidia_memory, total, nvmlMemory_t, total);
SAME_FIELD(nvidia_memory, used, nvmlMemory_t, used);
SAME_FIELD(nvidia_memory_v2, total, nvmlMemory_v2_t, total);
SAME_FIELD(nvidia_memory_v2, used, nvmlMemory_v2_t, used);
SAME_SIZE(nvidia_process, nvmlProcessInfo_v1_t);
SAME_SIZE(nvidia_gpm_support, nvmlGpmSupport_t);
SAME_SIZE(nvidia_gpm_metric, nvmlGpmMetric_t);
SAME_FIELD(nvidia_gpm_metric, status, nvmlGpmMetric_t, nvmlReturn);
SAME_FIELD(nvidia_gpm_metric, pct, nvmlGpmMetric_t, value);
SAME_FIELD(nvidia_gpm_query, later, nvmlGpmMetricsGet_t, sample2);
SAME_FIELD(nvidia_gpm_query, metrics, nvmlGpmMetricsGet_t, metrics);
static_assert(sizeof(struct nvidia_gpm_query) >= sizeof(nvmlGpmMetricsGet_t), "room for metrics");

#define ADDRESS(name, symbol, parameters) symbol,
void *const calls[] = {NVIDIA_CALLS(ADDRESS)};
#endif
