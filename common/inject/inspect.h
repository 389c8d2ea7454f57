/* Tells, before an exec, whether the program will load the sampler. No allocation or locks. */
#ifndef SITEPROF_COMMON_INJECT_INSPECT_H
#define SITEPROF_COMMON_INJECT_INSPECT_H

#include "common/inject/process_info.h"

#define INSPECT_PATH_BYTES 1024

/* A script is judged by its interpreter. A file that will not run has no obstacle. */
enum obstacle inspect_program(const char *path);

/* As in `ld.so PROGRAM`. */
bool inspect_is_called_a_loader(const char *path);

/* These hand LD_PRELOAD on to programs that we cannot inspect, whose loader may warn or refuse. */
bool inspect_is_container_runtime(const char *path);

/* Optional: learns now what would cost each fork's child two page faults. */
void inspect_prepare(void);

/* A library that was cut short, as by a full disk, would crash every program that loads it. */
bool inspect_is_whole_library(const char *path);

/* Looks for `name` as execvp does. Returns `name`, `found` or NULL. */
const char *inspect_search_path(const char *name, const char *search_path,
                                char found[INSPECT_PATH_BYTES]);

/* Whether LD_PRELOAD must go, since the loader would not just pass over it. */
static inline bool obstacle_forbids_preload(enum obstacle obstacle)
{
    return obstacle == OBSTACLE_FOREIGN || obstacle == OBSTACLE_HIDDEN
           || obstacle == OBSTACLE_CHOSEN;
}

#endif
