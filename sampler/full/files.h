/* Counts I/O by file. A descriptor is looked up in /proc at its first use, however it was opened,
 * and forgotten when it is closed. Pipes, sockets, devices, /proc and /sys are not counted.
 *
 * All of it is safe in a signal handler, takes no lock, and leaves errno alone. */
#ifndef SITEPROF_SAMPLER_FULL_FILES_H
#define SITEPROF_SAMPLER_FULL_FILES_H

#include <sys/types.h>

#include "sampler/traffic.h"

/* One call on its way through. */
struct io {
    struct file_counts *file; /* NULL if it is not counted */
    int fd;
    bool direct;    /* it is a system call, beside which one of our own is cheap */
    uint64_t start; /* 0 if it is not timed */
    const void *outer;
};

/* `function` is the one that is about to be called. One of the io_end functions must follow. */
struct io io_begin(int fd, const void *function);
struct io io_begin_direct(int fd, const void *function);

/* For a call so brief that reading the clock would cost several times as much. */
struct io io_begin_untimed(int fd, const void *function);

struct io io_begin_open(const void *function);
struct io io_begin_close(int fd, const void *function);

/* `bytes` is negative if the call failed. `flushed` is what it is known to have handed to the
 * kernel. */
void io_end_read(struct io *io, ssize_t bytes);
void io_end_write(struct io *io, ssize_t bytes, ssize_t flushed);
void io_end_flush(struct io *io, ssize_t flushed);
void io_end_sync(struct io *io);
void io_end_close(struct io *io);

/* `fd` is negative if the call failed. A folder is opened with `is_file` false. */
void io_end_open(struct io *io, int fd, bool is_file);

/* A byte that was read will be read again, and must count once. C++'s cin does so with most. */
void files_put_back(int fd);

/* Says that I/O on the descriptor passed the wrappers by, if it is a file's. */
void files_note_bypass(int fd, enum file_bypass way);

/* For descriptors that are closed or replaced. */
void files_forget(unsigned first_fd, unsigned last_fd);

#endif
