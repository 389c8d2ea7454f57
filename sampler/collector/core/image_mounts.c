#include "sampler/collector/core/image_mounts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>

#include "common/base/files.h"
#include "common/base/limits.h"
#include "sampler/collector/core/procfs.h"

#define MOUNTS_BYTES_MAX (4 * MIB)

static bool is_on_our_mount(int fd)
{
    struct buffer mounts = {0};
    char path[64];
    char text[512];
    char id[32];
    bool ours;

    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", fd);
    procfs_read(AT_FDCWD, path, text, sizeof text);
    snprintf(id, sizeof id, "%" PRIu64 " ", procfs_number(text, "mnt_id:"));
    ours = buffer_read_file(&mounts, "/proc/self/mountinfo", MOUNTS_BYTES_MAX, NULL) == 0
           && procfs_field(mounts.data, id);
    buffer_release(&mounts);
    return ours;
}

bool image_mounts_hold(int fd)
{
    struct statfs system;

    return fstatfs(fd, &system) == 0
           && (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == FUSE_MAGIC)
           && !is_on_our_mount(fd);
}
