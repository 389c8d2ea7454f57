#include "sampler/collector/symbols/held_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/limits.h"
#include "sampler/collector/core/image_mounts.h"
#include "sampler/collector/symbols/build_id.h"

#define MAPS_BYTES_MAX (16 * MIB)

int regular_file_open(int folder_fd, const char *path)
{
    struct stat status;

    if (fstatat(folder_fd, path, &status, 0) < 0 || !S_ISREG(status.st_mode))
        return -1;
    return openat(folder_fd, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

int process_file_open(int process_fd, const char *path)
{
    char inner[PATH_MAX];
    int fd = -1;

    if (process_fd >= 0) {
        snprintf(inner, sizeof inner, "%s/%s", path[0] == '/' ? "root" : "cwd", path);
        fd = regular_file_open(process_fd, path[0] ? inner : "exe");
    }
    return fd >= 0 ? fd : regular_file_open(AT_FDCWD, path);
}

static bool has_older_links(const char *path, uint64_t started_ns)
{
    char part[PATH_MAX];
    struct stat status;

    snprintf(part, sizeof part, "%s", path);
    for (char *slash = strrchr(part, '/'); slash; slash = strrchr(part, '/')) {
        if (lstat(part, &status) < 0
            || (S_ISLNK(status.st_mode) && timespec_ns(status.st_ctim) >= started_ns))
            return false;
        *slash = '\0';
    }
    return path[0] == '/';
}

/* A process that is gone has no mappings to go by. Devices are not compared, since btrfs and
 * overlayfs give other numbers there than to stat(2). */
bool process_file_was_loaded(int process_fd, const char *path, int fd, uint64_t started_ns)
{
    int maps_fd = openat(process_fd, "maps", O_RDONLY | O_CLOEXEC);
    struct buffer maps = {0};
    struct stat status;
    char inode[32];
    bool loaded;

    if (fstat(fd, &status) < 0) {
        loaded = false;
    } else if (maps_fd >= 0 && buffer_read_fd(&maps, maps_fd, MAPS_BYTES_MAX) == 0
               && maps.size > 0) {
        snprintf(inode, sizeof inode, " %" PRIu64 " ", (uint64_t)status.st_ino);
        loaded = memmem(maps.data, maps.size, inode, strlen(inode)) != NULL;
    } else {
        loaded = has_older_links(path, started_ns);
    }
    buffer_release(&maps);
    close_if_open(maps_fd);
    return loaded;
}

bool file_would_linger(int fd)
{
    struct statfs system;

    return fstatfs(fd, &system) == 0
           && (system.f_type == NFS_SUPER_MAGIC || system.f_type == FUSE_MAGIC
               || image_mounts_hold(fd));
}

static int open_unless_it_lingers(int process_fd, const char *path)
{
    int fd = process_file_open(process_fd, path);

    if (fd < 0 || !file_would_linger(fd))
        return fd;
    close(fd);
    return -1;
}

struct held_file *held_files_take(struct held_files *held_files, int process_fd, const char *path,
                                  uint64_t inode)
{
    uint64_t key = hash_bytes(inode, path, strlen(path));
    struct held_file *held = held_files->first;

    while (held && held->key != key)
        held = held->next;
    if (!held && (held = calloc(1, sizeof *held))) {
        *held = (struct held_file){held_files->first, key, inode, 0,
                                   open_unless_it_lingers(process_fd, path)};
        held_files->first = held;
    }
    if (held)
        held->holders++;
    return held;
}

void held_files_let_go(struct held_files *held_files, struct held_file *held)
{
    struct held_file **link = &held_files->first;

    if (!held || --held->holders > 0)
        return;
    while (*link != held)
        link = &(*link)->next;
    *link = held->next;
    close_if_open(held->fd);
    free(held);
}

int held_files_open_by_build_id(const struct held_files *held_files, const uint8_t *build_id,
                                size_t size)
{
    for (const struct held_file *held = held_files->first; held; held = held->next) {
        if (held->fd >= 0 && file_has_build_id(held->fd, build_id, size))
            return fcntl(held->fd, F_DUPFD_CLOEXEC, 0);
    }
    return -1;
}

int held_files_open_by_inode(const struct held_files *held_files, uint64_t inode)
{
    for (const struct held_file *held = held_files->first; held; held = held->next) {
        if (held->fd >= 0 && held->inode == inode)
            return fcntl(held->fd, F_DUPFD_CLOEXEC, 0);
    }
    return -1;
}

bool held_files_include(const struct held_files *held_files, int fd)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return false;
    for (const struct held_file *held = held_files->first; held; held = held->next) {
        if (held->inode == status.st_ino)
            return true;
    }
    return false;
}

static bool is_unchanged(int fd, const struct stat *before)
{
    struct stat now;

    return fd >= 0 && fstat(fd, &now) == 0 && now.st_dev == before->st_dev
           && now.st_ino == before->st_ino && now.st_size == before->st_size
           && timespec_ns(now.st_mtim) == timespec_ns(before->st_mtim);
}

int held_files_reopen(const struct held_files *held_files, int process_fd, const char *path,
                      const struct stat *before)
{
    int fd;

    for (const struct held_file *held = held_files->first; held; held = held->next) {
        if (held->inode == before->st_ino && is_unchanged(held->fd, before))
            return fcntl(held->fd, F_DUPFD_CLOEXEC, 0);
    }
    fd = process_file_open(process_fd, path);
    if (is_unchanged(fd, before))
        return fd;
    close_if_open(fd);
    return -1;
}
