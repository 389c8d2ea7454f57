/* Reading and writing whole files, descriptors and frames. */
#ifndef SITEPROF_COMMON_BASE_FILES_H
#define SITEPROF_COMMON_BASE_FILES_H

#include <stdint.h>
#include <sys/types.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

/* Append all that is there; more than `limit` bytes fail with EFBIG. */
int buffer_read_fd(struct buffer *buffer, int fd, size_t limit);
int buffer_read_file(struct buffer *buffer, const char *path, size_t limit, struct error *err);

int write_all(int fd, const void *data, size_t size);
void close_if_open(int fd);

/* A frame is a 4-byte little-endian length and then that many bytes. */
int frame_write(int fd, const struct buffer *content);

/* Appends a frame's content, if it has at most `limit` bytes and comes by `deadline` (clock.h). */
int frame_read(int fd, struct buffer *content, size_t limit, int64_t deadline);

/* Like mkdir -p. */
int make_folders(const char *path, mode_t mode);

/* Replaces `name` in the folder `dir_fd` in one step, and only once the data is on the disk. */
int write_file_durably(int dir_fd, const char *name, const struct buffer *content, mode_t mode);

#endif
