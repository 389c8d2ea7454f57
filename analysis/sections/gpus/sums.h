/* Adding up a GPU's figures over a stretch of time. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_GPUS_SUMS_H
#define SITEPROF_ANALYSIS_SECTIONS_GPUS_SUMS_H

#include <stddef.h>
#include <stdint.h>

#include "common/format/gpu_figures.h"

/* Start from {0}. */
struct gpu_sum {
    double measured_s;
    double readings;
    double weights_s[GPU_FIGURES];
    double values[GPU_FIGURES]; /* times their weights; of memory, the most */
};

/* GPU-seconds. What the other two leave of the first was not measured. */
struct gpu_time {
    double held_s;
    double busy_s;
    double idle_s;
};

/* One device as one step saw it. */
struct gpu_slices {
    uint64_t start_us;
    uint64_t length_us;
    uint64_t slice_us;
    double readings;
    const uint32_t *measured_ms;
    const uint32_t *values[GPU_FIGURES]; /* as in an upload; NULL for one that it lacks */
};

struct gpu_window {
    uint64_t from_us;
    uint64_t to_us;
    bool whole_slices; /* else one that is partly in it counts in part */
};

/* Adds what lies in the window, and moves its start past that. So if a device's steps are added in
 * the order of their starts, no moment counts twice. */
void gpu_sum_add(struct gpu_sum *sum, const struct gpu_slices *slices, struct gpu_window *window);

void gpu_sum_join(struct gpu_sum *sum, const struct gpu_sum *other, double factor);

/* NAN if it was not measured, as is the next. */
double gpu_sum_figure(const struct gpu_sum *sum, enum gpu_figure figure);
double gpu_sum_energy_j(const struct gpu_sum *sum);

/* Both are false if its busy time was not measured. */
bool gpu_sum_works(const struct gpu_sum *sum);
bool gpu_sum_is_idle(const struct gpu_sum *sum);

struct gpu_time gpu_sum_time(const struct gpu_sum *sum, double held_s);
void gpu_time_add(struct gpu_time *time, struct gpu_time more);

#endif
