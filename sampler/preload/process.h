/* What the sampler knows of the process that it is in. */
#ifndef SITEPROF_SAMPLER_PRELOAD_PROCESS_H
#define SITEPROF_SAMPLER_PRELOAD_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "sampler/segment.h"

struct process {
    bool active;           /* our handler is installed, and the interposed calls are at work */
    _Atomic bool confined; /* we make no more system calls of our own (confinement.c) */
    pid_t pid;
    uint64_t interval_ns;
    pid_t tracer;
    unsigned addons;          /* that it was started with */
    char tracer_variable[32]; /* NAME=VALUE */
    struct process_info info;
    char folder[PROCESS_INFO_FOLDER_BYTES]; /* empty if this is no profiled job */
};

extern struct process process;

/* False in a child of vfork or of a bare clone, which has our memory but no timer. */
bool process_is_sampled(void);

void process_reset_after_fork(void);

void process_count_unsampled_thread(void);

/* Tells the segment what it could not be told while it was hidden. */
void process_catch_up(struct segment_header *header);

#endif
