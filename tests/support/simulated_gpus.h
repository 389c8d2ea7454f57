/* Gives simulated node profiles GPUs. It aborts when memory runs out. */
#ifndef SITEPROF_TESTS_SUPPORT_SIMULATED_GPUS_H
#define SITEPROF_TESTS_SUPPORT_SIMULATED_GPUS_H

#include "common/format/gpu_figures.h"
#include "tests/support/simulated.h"

#define SIMULATED_GPU_SLICES 100

/* An allocated device with 80 GiB, of which it uses 60, that draws 300 W at 1,400 MHz. It is read
 * for all of the step, so give the processes their times first. */
ProfileGpus__Device *simulated_gpu(struct simulated *sim, const char *uuid, double busy);

/* Sets a figure in the slices from `first` on. With NAN the device lacks it. */
void simulated_gpu_figure(struct simulated *sim, ProfileGpus__Device *device,
                          enum gpu_figure figure, size_t first, double value);

/* Puts the process of that index on it. */
void simulated_gpu_user(struct simulated *sim, ProfileGpus__Device *device, uint32_t process);

#endif
