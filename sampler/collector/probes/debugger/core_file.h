/* Finds the core file that the kernel wrote for a process, by core(5). */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_DEBUGGER_CORE_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_DEBUGGER_CORE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define CORE_PATTERN_BYTES 256

struct core_naming {
    char pattern[CORE_PATTERN_BYTES];
    bool adds_pid;
};

struct dead_process {
    const char *folder; /* in which it worked; empty if not known */
    uint32_t pid;       /* as it knew it */
    time_t start;
};

void core_naming_read(struct core_naming *naming);

/* Cuts the pattern down to the name of the program that gets the node's cores, or returns NULL if
 * they are files. */
const char *core_naming_handler(struct core_naming *naming);

/* A file counts only if it holds that very process: many may have written to one name. */
bool core_file_find(const struct core_naming *naming, const struct dead_process *process,
                    char path[PATH_MAX]);

#endif
