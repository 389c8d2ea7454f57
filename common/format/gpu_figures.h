/* What is measured of a GPU over time. An upload lists them in this order, so add at the end. */
#ifndef SITEPROF_COMMON_FORMAT_GPU_FIGURES_H
#define SITEPROF_COMMON_FORMAT_GPU_FIGURES_H

#include <stdbool.h>

enum gpu_figure {
    GPU_BUSY,   /* the share of the time, from 0 to 1, in which any kernel ran */
    GPU_SM,     /* the share of the multiprocessors that were busy */
    GPU_TENSOR, /* that of the time in which they did tensor operations */
    GPU_POWER,  /* watts */
    GPU_CLOCK,  /* the multiprocessors', in MHz */
    GPU_SLOWED, /* the share of the time in which heat or the power supply held the clock down */
    GPU_MEMORY, /* MiB in use: the most, where the others are means */
    GPU_FIGURES
};

/* An upload has whole multiples of this. */
static inline double gpu_figure_unit(enum gpu_figure figure)
{
    if (figure == GPU_CLOCK || figure == GPU_MEMORY)
        return 1;
    return figure == GPU_POWER ? 0.1 : 0.0001;
}

static inline double gpu_figure_max(enum gpu_figure figure)
{
    if (figure == GPU_MEMORY)
        return 1 << 24;
    return figure == GPU_POWER || figure == GPU_CLOCK ? 20000 : 1;
}

/* An idle device lowers its clock of its own accord, so these are means over its busy time. */
static inline bool gpu_figure_is_of_busy_time(enum gpu_figure figure)
{
    return figure == GPU_CLOCK || figure == GPU_SLOWED;
}

#endif
