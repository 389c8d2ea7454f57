/* A file to which a compiler appends what it has made: a perf map or a jitdump. It lies where any
 * user may put one, and its writer is the job, so nothing in it is trusted. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_FILE_H

#include <sys/stat.h>

#include "sampler/collector/jit/code_map.h"

/* The most that is read of one file at a time. The rest waits, and nothing is named meanwhile. */
#define CODE_FILE_BYTES_AT_ONCE (16 * MIB)

/* Start from CODE_FILE_CLOSED. */
struct code_file {
    int fd;
    dev_t device;
    ino_t inode;
    uint64_t offset; /* of what has not been read */
    bool behind;     /* there is more, which may replace what `code` has */
    bool refused;    /* for good */
    struct code_map code;
};

#define CODE_FILE_CLOSED ((struct code_file){.fd = -1})

/* Whether the file is a plain one of our user's, and was written since `since_ns`, a time of the
 * calendar. An older one is of another process with the same pid. */
bool code_file_is_of_process(const struct stat *status, uint64_t since_ns);

/* Opens it if it is, unless anyone may write it. */
bool code_file_open(struct code_file *file, int folder_fd, const char *path, uint64_t since_ns);

/* Returns the offset up to which to read now. A file that has shrunk is begun again. */
uint64_t code_file_catch_up(struct code_file *file);

/* Forgets its code, and never reads it again. */
void code_file_refuse(struct code_file *file);

#endif
