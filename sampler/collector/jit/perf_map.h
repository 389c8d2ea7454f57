/* Reads /tmp/perf-PID.map, whose lines are "START SIZE NAME" with numbers in hexadecimal. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_PERF_MAP_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_PERF_MAP_H

#include "sampler/collector/jit/code_file.h"

#define PERF_MAP_FOLDER "/tmp"
#define PERF_MAP_NAME_FORMAT "perf-%u.map"
#define PERF_MAP_NAME_BYTES sizeof "perf-4294967295.map"

struct perf_map_reading {
    bool of_java;
    /* Gives the mark of code that is added. May be NULL. */
    uint64_t (*read_mark)(void *context, uint64_t start);
    void *context;
};

/* Adds the whole lines that have come since the last time. */
void perf_map_read(struct code_file *file, const struct perf_map_reading *reading);

#endif
