#include "common/base/content.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/limits.h"

/* A file is read whole up to their product, and beyond that in evenly spaced blocks. */
#define BLOCK_BYTES (16 * KIB)
#define BLOCKS_PER_FILE 16

/* The time of access is left alone where that is allowed: it tells inputs from outputs. */
static int open_found(int path_fd)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC;
    char path[32];
    int fd;

    snprintf(path, sizeof path, "/proc/self/fd/%d", path_fd);
    fd = open(path, flags | O_NOATIME);
    return fd >= 0 ? fd : open(path, flags);
}

uint64_t content_hash(int path_fd, const struct stat *status)
{
    uint64_t size = (uint64_t)status->st_size;
    bool whole = size <= BLOCKS_PER_FILE * BLOCK_BYTES;
    uint64_t stride = whole ? BLOCK_BYTES : (size - BLOCK_BYTES) / (BLOCKS_PER_FILE - 1);
    uint64_t hash = hash_number(0, size);
    /* A large file with no blocks may be on tape, and reading would recall it. */
    int fd = size > 0 && (whole || status->st_blocks > 0) ? open_found(path_fd) : -1;
    char block[BLOCK_BYTES];

    for (uint64_t i = 0; fd >= 0 && i < BLOCKS_PER_FILE && i * stride < size; i++) {
        ssize_t got = pread(fd, block, sizeof block, (off_t)(i * stride));

        if (i == 0 && got >= SELFMAG && memcmp(block, ELFMAG, SELFMAG) == 0) {
            hash = 0;
            break;
        }
        hash = hash_bytes(hash, block, got > 0 ? (size_t)got : 0);
    }
    close_if_open(fd);
    return hash;
}
