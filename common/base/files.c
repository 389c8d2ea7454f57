#include "common/base/files.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"

int buffer_read_fd(struct buffer *buffer, int fd, size_t limit)
{
    char chunk[16384];
    size_t total = 0;

    for (;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);

        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return -1;
        total += (size_t)got;
        if (total > limit) {
            errno = EFBIG;
            return -1;
        }
        if (buffer_append(buffer, chunk, (size_t)got) < 0)
            return -1;
        if (got == 0)
            return 0;
    }
}

int buffer_read_file(struct buffer *buffer, const char *path, size_t limit, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    int result = 0;

    if (fd < 0 || buffer_read_fd(buffer, fd, limit) < 0)
        result = error_set(err, "cannot read %s (%s)", path, strerror(errno));
    close_if_open(fd);
    return result;
}

int write_all(int fd, const void *data, size_t size)
{
    const char *next = data;

    while (size > 0) {
        ssize_t written = write(fd, next, size);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return -1;
        next += written;
        size -= (size_t)written;
    }
    return 0;
}

void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

int frame_write(int fd, const struct buffer *content)
{
    uint32_t size = htole32((uint32_t)content->size);

    return write_all(fd, &size, sizeof size) < 0 ? -1 : write_all(fd, content->data, content->size);
}

static int read_exactly(int fd, struct buffer *into, size_t size, int64_t deadline)
{
    struct pollfd input = {.fd = fd, .events = POLLIN};
    char chunk[16384];

    while (size > 0) {
        ssize_t got = -1;

        if (poll(&input, 1, deadline_left_ms(deadline)) > 0)
            got = read(fd, chunk, size < sizeof chunk ? size : sizeof chunk);
        if (got <= 0 || buffer_append(into, chunk, (size_t)got) < 0)
            return -1;
        size -= (size_t)got;
    }
    return 0;
}

int frame_read(int fd, struct buffer *content, size_t limit, int64_t deadline)
{
    struct buffer length = {0};
    uint32_t size = 0;
    int result = read_exactly(fd, &length, sizeof size, deadline);

    if (result == 0)
        memcpy(&size, length.data, sizeof size);
    buffer_release(&length);
    if (result < 0 || le32toh(size) > limit)
        return -1;
    return read_exactly(fd, content, le32toh(size), deadline);
}

int make_folders(const char *path, mode_t mode)
{
    char partial[PATH_MAX];

    snprintf(partial, sizeof partial, "%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(partial, F_OK) < 0 && mkdir(partial, mode) < 0 && errno != EEXIST)
            return -1;
        *slash = '/';
    }
    return 0;
}

int write_file_durably(int dir_fd, const char *name, const struct buffer *content, mode_t mode)
{
    char draft[NAME_MAX + 1];
    int result = 0;
    int saved_errno;
    int fd;

    snprintf(draft, sizeof draft, ".draft.%d", getpid());
    fd = openat(dir_fd, draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    if (fd < 0)
        return -1;
    if (write_all(fd, content->data, content->size) < 0 || fdatasync(fd) < 0
        || renameat(dir_fd, draft, dir_fd, name) < 0)
        result = -1;
    saved_errno = errno;
    close(fd);
    if (result < 0)
        unlinkat(dir_fd, draft, 0);
    else
        fsync(dir_fd);
    errno = saved_errno;
    return result;
}
