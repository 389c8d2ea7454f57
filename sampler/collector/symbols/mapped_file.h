/* Reaches a loaded file by its mapping, where its name leads nowhere or proves nothing: it is in a
 * memfd, was unlinked after dlopen, or was built while the process ran. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_MAPPED_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_MAPPED_FILE_H

#include <limits.h>

#include "sampler/collector/symbols/held_files.h"
#include "sampler/segment.h"

struct mapped_file {
    uintptr_t start; /* of its first mapping; 0 if the process does not have it loaded */
    uint64_t inode;
    char path[PATH_MAX]; /* as the kernel has it */
};

void mapped_file_find(struct mapped_file *file, int process_fd, const struct module *module);

/* The file itself, or failing that a copy of what is loaded of it, which names only the functions
 * that it exports. -1 if there is neither. */
int mapped_file_open(const struct mapped_file *file, int process_fd, const struct module *module,
                     const struct held_files *held_files);

/* Also true if the module's head is not known. */
bool file_has_head_of(int fd, const struct module *module);

#endif
