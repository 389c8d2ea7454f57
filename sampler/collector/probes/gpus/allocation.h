/* Which of a node's GPUs Slurm gave to a step.
 *
 * Slurm tells only their places in its own list of the node. That list is in the order of the PCI
 * bus if Slurm found the devices itself, and mostly in that of their files if gres.conf names them.
 * CUDA_VISIBLE_DEVICES and NVML's indexes count from 0 again under a device cgroup. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_ALLOCATION_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_ALLOCATION_H

#include "sampler/gpu_reader/messages.h"

/* Start from {0}. */
struct allocation {
    uint64_t places;  /* a bit for each that Slurm named */
    bool unconfined;  /* the tasks choose among all the node's devices by those numbers */
    char uuids[4096]; /* where Slurm named them so, as it does under MIG: ",UUID,UUID" */
};

/* Adds what one task was given: SLURM_STEP_GPUS or SLURM_JOB_GPUS, and what its runtime may see.
 * Either may be NULL. */
void allocation_add(struct allocation *allocation, const char *places, const char *visible);

unsigned allocation_count(const struct allocation *allocation);

/* Those of `devices` that are certain to be the step's. `used` are those that its processes were
 * seen on, which decide where the numbers could mean two things. */
gpu_set allocation_find(const struct allocation *allocation, const struct gpu_description *devices,
                        unsigned count, gpu_set used);

#endif
