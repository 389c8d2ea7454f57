/* One GPU's figures over time, in room of a fixed size: when that is full, its slices are joined in
 * pairs. It lies in the collector's state, and is sound at every instruction. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_HISTORY_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_HISTORY_H

#include "common/base/arena.h"
#include "profile.pb-c.h"
#include "sampler/gpu_reader/messages.h"

struct gpu_slice {
    float measured_s;
    float weights_s[GPU_FIGURES];
    float values[GPU_FIGURES];
};

/* Start from {0}. */
struct gpu_history {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t readings;
    _Atomic uint32_t joinings; /* its lowest bit tells which of the two lists counts */
    struct gpu_slice slices[2][LIMIT_GPU_SLICES];
};

/* A reading stands for the time since the one before it. */
void history_add(struct gpu_history *history, const struct gpu_reading *reading);

/* Sets the device's times and figures. Fails for lack of memory. */
bool history_describe(const struct gpu_history *history, uint64_t epoch_offset_ns,
                      ProfileGpus__Device *device, struct arena *arena);

#endif
