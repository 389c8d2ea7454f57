/* Keeps open the files whose code a process has mapped. One that is rebuilt or deleted before a
 * sample first falls in it can then still be named. Ranks share the descriptors. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_HELD_FILES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_HELD_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct held_file {
    struct held_file *next;
    uint64_t key;
    uint64_t inode;
    unsigned holders;
    int fd;
};

/* Start from {0}. */
struct held_files {
    struct held_file *first;
};

/* `path` is as the process with the /proc folder `process_fd` sees it. May return NULL. */
struct held_file *held_files_take(struct held_files *held_files, int process_fd, const char *path,
                                  uint64_t inode);
void held_files_let_go(struct held_files *held_files, struct held_file *held);

/* Whether some process has the file mapped, as far as is known. */
bool held_files_include(const struct held_files *held_files, int fd);

/* These return a new descriptor, or -1. */
int held_files_open_by_inode(const struct held_files *held_files, uint64_t inode);
int held_files_open_by_build_id(const struct held_files *held_files, const uint8_t *build_id,
                                size_t size);

/* Opens the file that `before` describes again, by `path` unless it is held. Returns -1 if it is
 * gone or has changed. */
int held_files_reopen(const struct held_files *held_files, int process_fd, const char *path,
                      const struct stat *before);

/* On NFS and FUSE, a deleted file that is still open stays behind under a hidden name, and a
 * script's `rm -r` right after its program would fail. A container's image could not be
 * unmounted. */
bool file_would_linger(int fd);

/* Opening a device can have effects, and opening a pipe can block. */
int regular_file_open(int folder_fd, const char *path);

/* Opens a regular file by the name that a process has for it, even in a container. */
int process_file_open(int process_fd, const char *path);

/* Whether `path`, which was opened as `fd`, led to that same file when the process loaded it. A
 * link or a folder on the way may have been replaced since `started_ns`, a time of the calendar. */
bool process_file_was_loaded(int process_fd, const char *path, int fd, uint64_t started_ns);

#endif
