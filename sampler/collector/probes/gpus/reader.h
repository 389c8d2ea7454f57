/* The collector's end of siteprof-gpus. Nothing here ever waits for it. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_READER_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_GPUS_READER_H

#include <sys/types.h>

#include "sampler/gpu_reader/messages.h"

/* Start from {0}. */
struct gpu_reader {
    pid_t pid; /* 0 once it is reaped */
    bool connected;
    int socket;
    unsigned starts;

    uint64_t asked_ns;
    bool owes_answer;
    uint64_t cpu_ns;       /* as it last told */
    uint64_t asked_cpu_ns; /* that, when it was last asked */

    bool has_listed;
    unsigned device_count;
    struct gpu_description devices[LIMIT_GPUS];
    char error[GPU_TEXT_BYTES];
};

/* Starts it if it is not there, and ends one that hangs. One that has ended is replaced a few
 * times, but never while it is still stuck in a driver. */
void reader_tend(struct gpu_reader *reader, uint64_t now_ns);

/* Takes the answers that have come, up to the next reading. Returns whether there was one. */
bool reader_take(struct gpu_reader *reader, struct gpu_reading *reading);

/* Whether it is time to ask again, when the step has had its GPUs for so long. */
bool reader_is_due(const struct gpu_reader *reader, uint64_t now_ns, uint64_t age_ns);
void reader_ask(struct gpu_reader *reader, struct gpu_request request, uint64_t now_ns);

/* Why readings are missing, or "". */
const char *reader_problem(const struct gpu_reader *reader, uint64_t now_ns);

void reader_stop(struct gpu_reader *reader);

#endif
