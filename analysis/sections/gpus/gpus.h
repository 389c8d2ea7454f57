/* What the GPUs did, as their drivers told it from outside: over the whole job, and during each
 * run. A device is known by its node and UUID, so one that several steps see counts once. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_GPUS_GPUS_H
#define SITEPROF_ANALYSIS_SECTIONS_GPUS_GPUS_H

#include "analysis/core/job.h"
#include "analysis/report/page.h"
#include "analysis/sections/gpus/sums.h"

#define GPUS_CAUTION "These GPU figures were never checked on hardware."

struct gpu_device {
    const char *node; /* equal nodes have equal pointers */
    const char *uuid;
    const char *name;
    double memory_mib;
    bool instance;
    bool allocated;
    bool shared;
    bool processes_known;
    bool occupied;  /* by any process */
    bool seen_used; /* by a process of the job that has a profile */

    struct gpu_series **series; /* by start */
    size_t series_count;
    bool watched_by_script; /* and so for the whole job */
    double watched_s;       /* for which a step had it */
    double held_s;          /* by the job; 0 if it is shared */
    struct gpu_sum sum;

    const struct gpu_claim *claims; /* of the runs that were on it */
    struct gpu_time claimed;
};

struct job_gpus {
    struct gpu_device *devices; /* by node and UUID */
    size_t count;
    size_t not_found;    /* that Slurm gave it beside those */
    const char *problem; /* "" if there is none */
    const char *problem_node;
    uint64_t start_us;
    uint64_t end_us;
    struct gpu_sum sum;
    struct gpu_time time;
};

/* A device that a run was on, or that its step was given, while the run lasted. */
struct run_gpu {
    struct gpu_device *device;
    uint32_t ranks;      /* that were on it */
    uint32_t node_ranks; /* that were on any device of that step and node */
    bool used;
    struct gpu_sum sum;    /* empty if the run is too short for the step's slices */
    struct gpu_time claim; /* before other runs on the device are taken into account */
};

/* The function that its GPUs may wait for most. */
struct gpu_wait {
    const struct function_row *function; /* NULL if there is none */
    const char *caller;                  /* NULL likewise */
    double all_s;                        /* of a mean rank, in all such functions */
};

struct run_gpus {
    struct run_gpu *rows; /* by node and UUID */
    size_t count;
    size_t used;
    struct gpu_sum sum;   /* of the used ones */
    struct gpu_time time; /* its part of the job's */
    double calls_s;       /* of a mean rank, in the GPU's runtime and libraries */

    /* Whether those figures cover the run, and are of its work alone. The rest is set only then. */
    bool telling;
    size_t working; /* the used ones that were not idle */
    const struct run_gpu *busiest;
    const struct run_gpu *least_busy;
    struct gpu_wait wait;
};

/* NULL if it had no GPU. */
static inline const struct job_gpus *job_gpus_of(const struct job *job)
{
    return job->sections[SECTION_GPUS];
}

static inline const struct run_gpus *gpus_of(const struct run *run)
{
    return run->sections[SECTION_GPUS];
}

static inline double run_gpu_busy(const struct run_gpu *row)
{
    return gpu_sum_figure(&row->sum, GPU_BUSY);
}

static inline bool run_gpu_works(const struct run_gpu *row)
{
    return row->used && gpu_sum_works(&row->sum);
}

/* These three are false where that cannot be told. */
bool gpus_bound_run(const struct run *run);
bool gpus_wait_for_host(const struct run *run);
bool gpus_did_nothing(const struct run *run);

/* "12 GPU-seconds", "3.5 GPU-hours". */
struct phrase phrase_gpu_time(double seconds);

/* Enough of it to tell a node's devices apart. */
struct phrase phrase_gpu_uuid(const char *uuid);

/* Prints the run's line below its verdict, if it has one. */
struct json_t;
void gpus_print_run(struct page *page, const struct json_t *run);

extern const struct section_text gpus_text;

#endif
