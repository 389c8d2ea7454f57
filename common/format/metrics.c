#include "common/format/metrics.h"

#include <stddef.h>

#define LIST(field) offsetof(ProfileThread, n_##field), offsetof(ProfileThread, field)

const struct metric_type metric_types[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", "microseconds", LIST(call_cpu_us)},
    [METRIC_BLOCKED] = {"blocked", "microseconds", LIST(call_blocked_us)},
};
