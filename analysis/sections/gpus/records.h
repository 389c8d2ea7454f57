/* What the section keeps of each upload, and its stages. Private to its folder. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_GPUS_RECORDS_H
#define SITEPROF_ANALYSIS_SECTIONS_GPUS_RECORDS_H

#include "analysis/core/section.h"
#include "analysis/sections/gpus/gpus.h"

struct gpu_series {
    struct gpu_device seen; /* its name and its flags alone, as this step told them */
    struct gpu_slices slices;
    int64_t offset_us; /* from its step's start, which may yet be moved to the others' clock */

    /* Set once the job's snapshots are chosen. */
    const Upload *step;
    struct gpu_device *device;
};

struct step_gpus {
    uint32_t allocated;
    const char *problem;
    struct gpu_series *series;
    size_t count;
};

struct process_gpus {
    struct step_gpus *step; /* NULL if that had none */
    uint64_t used;          /* a bit for each of its series */
};

struct gpu_claim {
    const struct gpu_claim *next;
    const struct run_gpu *row;
    uint64_t start_us;
    uint64_t end_us;
    double cpu_s;
};

static inline struct process_gpus *process_gpus_of(const struct process_record *process)
{
    return process_data(process, SECTION_GPUS);
}

/* digest.c */
bool gpus_are_sound(const ProfileProcess *process, const NodeProfile *profile);
int gpus_digest(struct analysis *analysis, const struct node_digestion *digestion);

/* devices.c */
int gpus_list_devices(struct analysis *analysis);
struct gpu_sum gpus_sum_series(struct gpu_series *const *series, size_t count,
                               struct gpu_window window);

/* runs.c */
int gpus_merge(struct analysis *analysis, struct run *run);

/* bounds.c */
void gpus_judge(struct run *run);

/* json.c */
void gpus_job_to_json(struct fields *object, const struct job *job);
void gpus_to_json(struct fields *object, const struct run_json *view);

#endif
