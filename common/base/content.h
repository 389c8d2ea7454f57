/* A bounded hash of an input file, for the fingerprint of a workload. */
#ifndef SITEPROF_COMMON_BASE_CONTENT_H
#define SITEPROF_COMMON_BASE_CONTENT_H

#include <stdint.h>
#include <sys/stat.h>

/* srun hands its tasks a pipe, and in this variable the hash of the file that it fills it from. */
#define ENV_STDIN_HASH "SITEPROF_STDIN_HASH"

/* `path_fd` is a regular file's, and may be of O_PATH. The file is opened anew, so that nobody's
 * offset moves. Returns 0 for a program or a library, which is a build and no input. */
uint64_t content_hash(int path_fd, const struct stat *status);

#endif
