/* The kernels and copies that mode gpu has timed. docs/kernels.md defines the figures. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_KERNELS_KERNELS_H
#define SITEPROF_ANALYSIS_SECTIONS_KERNELS_KERNELS_H

#include "analysis/core/job.h"

enum gpu_work {
    WORK_KERNEL,
    WORK_NCCL,
    WORK_COPY,
    WORK_MEMSET,
    WORK_KINDS
};

/* A function of the program, and the time of what it launched, summed over the ranks. */
struct kernel_caller {
    const char *function;
    double seconds;
};

#define KERNEL_CALLERS_KEPT 3

struct kernel_row {
    const char *name;
    enum gpu_work kind;
    struct spread calls; /* these two are of the ranks that were traced */
    struct spread time_s;
    double bytes; /* summed over them */
    struct kernel_caller callers[KERNEL_CALLERS_KEPT];
};

struct kernels {
    bool asked; /* the run uses a GPU, in mode gpu */
    uint32_t ranks_traced;
    ProfileKernels__State trouble; /* of the first rank that has any */
    uint32_t code;
    double dropped;
    double unreported;
    double work_s[WORK_KINDS]; /* a traced rank's mean */
    struct kernel_row *rows;   /* by mean time, largest first */
    size_t count;
};

static inline const struct kernels *kernels_of(const struct run *run)
{
    return run->sections[SECTION_KERNELS];
}

/* NULL if the process has none, or for lack of memory. Free it with extension_destroy(). */
ProfileKernels *kernels_unpack(const ProfileProcess *process);

struct fields;
struct run_json;
void kernels_to_json(struct fields *object, const struct run_json *view);
extern const struct section_text kernels_text;

#endif
