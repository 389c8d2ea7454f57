/* Finds a process's perf map and jitdump, and removes those that only mode jit made it write. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_JIT_FILES_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_JIT_FILES_H

#include "sampler/collector/core/watch.h"

/* These open a file of the watch's compiler, if it is there. `since_ns` is monotonic. */
void jit_files_open_perf_map(const struct collector *collector, struct watch *watch,
                             uint64_t since_ns);
void jit_files_open_jitdump(const struct collector *collector, struct watch *watch);

bool jit_files_is_node(const struct watch *watch);

/* For a process whose Node options are not known to be the user's own. A file that is open can
 * still be read. */
void jit_files_remove_perf_map(const struct collector *collector, const struct watch *watch);

/* A jitdump in the step's folder takes memory, and a step may run thousands of processes. */
void jit_files_remove_jitdump(const struct collector *collector, const struct watch *watch);

#endif
