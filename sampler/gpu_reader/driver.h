/* A maker's way to its devices. */
#ifndef SITEPROF_SAMPLER_GPU_READER_DRIVER_H
#define SITEPROF_SAMPLER_GPU_READER_DRIVER_H

#include "sampler/gpu_reader/messages.h"

struct gpu_list {
    struct gpu_description devices[LIMIT_GPUS];
    unsigned count;
    char error[GPU_TEXT_BYTES];
};

struct gpu_driver {
    /* Adds the devices that this process may use to an empty list. `root` comes before /proc and
     * /sys, and is "" but in tests. */
    void (*list)(const char *root, struct gpu_list *list);

    /* These fill in what they can of a reading whose `device` and `at_ns` are set. */
    void (*read_figures)(struct gpu_reading *reading);
    void (*read_pids)(struct gpu_reading *reading);
};

extern const struct gpu_driver nvidia_driver, amd_driver;

#endif
