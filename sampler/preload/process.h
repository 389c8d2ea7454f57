/* The sampler's life in a process: its start, forks, and an orderly end.
 *
 * The library links libc alone, and holds no descriptor, thread or lock. Whatever fails, the
 * program runs on, unsampled and in silence. */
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
    char tracer_variable[32]; /* NAME=VALUE */
    struct process_info info;
    char folder[PROCESS_INFO_FOLDER_BYTES]; /* empty if this is no profiled job */
};

extern struct process process;

/* Runs as a constructor, or earlier if another library's constructor starts a thread. */
void process_start(void);

/* False in a child of vfork or of a bare clone, which has our memory but no timer. */
bool process_is_sampled(void);

/* Returns the segment, or NULL. A fork's child gets one only when it first has something to say,
 * since most exec at once. */
struct segment_header *process_segment(void);

#endif
