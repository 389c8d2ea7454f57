#include "sampler/collector/symbols/mapped_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/files.h"
#include "sampler/collector/core/procfs.h"
#include "sampler/collector/symbols/loaded_copy.h"
#include "sampler/unwind/stamp.h"

static bool has_head_at(int fd, uint64_t offset, const struct module *module)
{
    uint8_t head[STAMP_HEAD_BYTES] = {0};

    return pread(fd, head, sizeof head, (off_t)offset) > 0
           && stamp_hash_of_head(head) == module->head_hash;
}

bool file_has_head_of(int fd, const struct module *module)
{
    return !module->head_hash || has_head_at(fd, 0, module);
}

static bool is_still_loaded(int process_fd, const struct module *module)
{
    int memory_fd = openat(process_fd, "mem", O_RDONLY | O_CLOEXEC);
    bool is_there = has_head_at(memory_fd, module->head_at, module);

    close_if_open(memory_fd);
    return is_there;
}

void mapped_file_find(struct mapped_file *file, int process_fd, const struct module *module)
{
    int fd = module->head_at ? openat(process_fd, "maps", O_RDONLY | O_CLOEXEC) : -1;
    struct buffer maps = {0};
    struct mapping mapping;
    char *rest = NULL;

    file->start = 0;
    if (fd >= 0 && buffer_read_fd(&maps, fd, PROCFS_MAPS_BYTES_MAX) == 0)
        rest = maps.data;
    while (rest && !file->start) {
        if (procfs_parse_mapping(strsep(&rest, "\n"), &mapping) && mapping.start == module->head_at
            && mapping.path[0] == '/' && is_still_loaded(process_fd, module)) {
            *file = (struct mapped_file){mapping.start, mapping.inode, ""};
            snprintf(file->path, sizeof file->path, "%s", mapping.path);
        }
    }
    close_if_open(fd);
    buffer_release(&maps);
}

/* Returns `fd` if it is of the file, and else closes it. */
static int only_if_it_is(int fd, const struct mapped_file *file, const struct module *module)
{
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == file->inode
        && file_has_head_of(fd, module))
        return fd;
    close_if_open(fd);
    return -1;
}

/* Reading a link asks nothing of a file system that may hang. */
static bool leads_to(int folder_fd, const char *name, const char *path)
{
    char target[PATH_MAX] = "";

    if (readlinkat(folder_fd, name, target, sizeof target - 1) < 0)
        return false;
    procfs_drop_deleted_mark(target);
    return strcmp(target, path) == 0;
}

static int open_by_descriptor(const struct mapped_file *file, int process_fd,
                              const struct module *module)
{
    int folder_fd = openat(process_fd, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = folder_fd >= 0 ? fdopendir(folder_fd) : NULL;
    int fd = -1;

    if (!folder) {
        close_if_open(folder_fd);
        return -1;
    }
    for (const struct dirent *entry = readdir(folder); entry && fd < 0; entry = readdir(folder)) {
        if (leads_to(folder_fd, entry->d_name, file->path))
            fd = only_if_it_is(regular_file_open(folder_fd, entry->d_name), file, module);
    }
    closedir(folder);
    return fd;
}

int mapped_file_open(const struct mapped_file *file, int process_fd, const struct module *module,
                     const struct held_files *held_files)
{
    int fd;

    if (!file->start)
        return -1;
    fd = only_if_it_is(process_file_open(process_fd, file->path), file, module);
    if (fd < 0)
        fd = only_if_it_is(held_files_open_by_inode(held_files, file->inode), file, module);
    if (fd < 0)
        fd = open_by_descriptor(file, process_fd, module);
    return fd >= 0 ? fd : loaded_copy_make(process_fd, file->start);
}
