/* What the collector and siteprof-gpus say to each other: one struct in each packet of a socket.
 *
 * The reader begins with a GPU_LISTED for each device that it can see, and a GPU_DONE. It answers
 * each request with a GPU_READ for each device asked for, and a GPU_DONE. */
#ifndef SITEPROF_SAMPLER_GPU_READER_MESSAGES_H
#define SITEPROF_SAMPLER_GPU_READER_MESSAGES_H

#include <stdint.h>

#include "common/base/limits.h"
#include "common/format/gpu_figures.h"

#define GPU_TEXT_BYTES 96
#define GPU_PIDS_MAX 256
#define GPU_NO_NUMBER UINT32_MAX

/* A set of devices, with a bit for each in the order in which they were listed. */
typedef uint64_t gpu_set;
_Static_assert(LIMIT_GPUS == 64, "a set has a bit for each device");

static inline gpu_set gpu_bit(unsigned index)
{
    return 1ULL << index;
}

struct gpu_request {
    gpu_set figures; /* of these, all is wanted */
    gpu_set pids;    /* and of these, only who is on them */
};

struct gpu_description {
    char uuid[GPU_TEXT_BYTES];
    char name[GPU_TEXT_BYTES];
    uint32_t memory_mib;
    uint32_t place; /* among all the node's GPUs, hidden ones too, as their runtime orders them */
    uint32_t minor; /* of its device file, counted from the first GPU's */
    bool instance;  /* of MIG */
    bool divided;   /* its figures include parts that others may have been given */
};

struct gpu_reading {
    uint32_t device;
    uint64_t at_ns;
    float figures[GPU_FIGURES]; /* NAN where the device gives none */
    bool pids_known;
    uint32_t pid_count;
    uint32_t pids[GPU_PIDS_MAX];
};

enum gpu_answer_kind {
    GPU_LISTED,
    GPU_READ,
    GPU_DONE,
};

struct gpu_answer {
    enum gpu_answer_kind kind;
    uint64_t cpu_ns; /* that the reader has used so far */
    union {
        struct gpu_description description;
        struct gpu_reading reading;
        char error[GPU_TEXT_BYTES]; /* after a list with no device: why, if that is known */
    };
};

#endif
