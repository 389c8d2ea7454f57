#include "sampler/collector/jit/code_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/files.h"

/* A file's times come from a clock that lags by up to a tick. */
#define FILE_CLOCK_LAG_NS (10 * NS_PER_MS)

bool code_file_is_of_process(const struct stat *status, uint64_t since_ns)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() && status->st_nlink == 1
           && timespec_ns(status->st_mtim) + FILE_CLOCK_LAG_NS >= since_ns;
}

static bool is_trusted(const struct stat *status, uint64_t since_ns)
{
    return code_file_is_of_process(status, since_ns) && !(status->st_mode & S_IWOTH);
}

/* Opening a device can have effects, so the file is examined before as well as after. */
bool code_file_open(struct code_file *file, int folder_fd, const char *path, uint64_t since_ns)
{
    struct stat status;
    int fd;

    if (file->refused || fstatat(folder_fd, path, &status, AT_SYMLINK_NOFOLLOW) < 0
        || !is_trusted(&status, since_ns))
        return false;
    fd = openat(folder_fd, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) < 0 || !is_trusted(&status, since_ns)) {
        close_if_open(fd);
        return false;
    }
    file->fd = fd;
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return true;
}

uint64_t code_file_catch_up(struct code_file *file)
{
    struct stat status;
    uint64_t size;

    if (file->fd < 0 || fstat(file->fd, &status) < 0)
        return 0;
    size = (uint64_t)status.st_size;
    if (size < file->offset) {
        code_map_clear(&file->code);
        file->offset = 0;
    }
    file->behind = size - file->offset > CODE_FILE_BYTES_AT_ONCE;
    return lesser(size, file->offset + CODE_FILE_BYTES_AT_ONCE);
}

void code_file_refuse(struct code_file *file)
{
    code_map_clear(&file->code);
    close_if_open(file->fd);
    file->fd = -1;
    file->refused = true;
}
