#include "sampler/collector/core/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"

#define STATUS_BYTES 16384

int procfs_open(pid_t pid)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/%d", pid);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool procfs_reread(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size - 1, 0);

    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool procfs_read(int folder_fd, const char *name, char *text, size_t size)
{
    int fd = openat(folder_fd, name, O_RDONLY | O_CLOEXEC);
    bool was_read = procfs_reread(fd, text, size);

    close_if_open(fd);
    return was_read;
}

const char *procfs_field(const char *text, const char *label)
{
    while (text && !text_starts_with(text, label)) {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    return text ? text + strlen(label) : NULL;
}

uint64_t procfs_number(const char *text, const char *label)
{
    const char *field = procfs_field(text, label);

    return field ? strtoull(field, NULL, 10) : 0;
}

void procfs_drop_deleted_mark(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);

    if (length > strlen(mark) && strcmp(path + length - strlen(mark), mark) == 0)
        path[length - strlen(mark)] = '\0';
}

/* "7f00-7f80 r-xp 00026000 fd:01 1234   /usr/lib/libc.so.6" */
bool procfs_parse_mapping(char *line, struct mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    mapping->end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;
    if (strlen(line) < 6)
        return false;
    mapping->executable = line[3] == 'x';
    mapping->offset = strtoull(line + 5, &line, 16);
    if (!*line || !(line = strchr(line + 1, ' ')))
        return false;
    mapping->inode = strtoull(line, &line, 10);
    mapping->path = line + strspn(line, " ");
    procfs_drop_deleted_mark(mapping->path);
    return true;
}

bool procfs_maps_file(int process_fd, const char *name)
{
    int fd = openat(process_fd, "maps", O_RDONLY | O_CLOEXEC);
    struct buffer maps = {0};
    bool found =
        fd >= 0 && buffer_read_fd(&maps, fd, PROCFS_MAPS_BYTES_MAX) == 0 && strstr(maps.data, name);

    close_if_open(fd);
    buffer_release(&maps);
    return found;
}

bool procfs_times(int process_fd, struct process_times *times)
{
    uint64_t tick_us = 1000000 / (uint64_t)sysconf(_SC_CLK_TCK);
    char text[1024];
    char *at;

    /* The name, in brackets, may hold anything. The state follows it, and the times ten later. */
    if (!procfs_read(process_fd, "stat", text, sizeof text) || !(at = strrchr(text, ')')) || !at[1])
        return false;
    times->ended = at[2] == 'Z' || at[2] == 'X';
    for (int field = 0; at && field < 12; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return false;
    times->user_us = strtoull(at, &at, 10) * tick_us;
    times->system_us = strtoull(at, NULL, 10) * tick_us;
    return true;
}

uint32_t procfs_parent(uint32_t pid)
{
    char path[32];
    char text[256];
    const char *at;

    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    if (!procfs_read(AT_FDCWD, path, text, sizeof text) || !(at = strrchr(text, ')')))
        return 0;
    return strlen(at) > strlen(") S") ? (uint32_t)strtoul(at + strlen(") S"), NULL, 10) : 0;
}

bool procfs_schedule(int schedstat_fd, struct schedule *schedule)
{
    char text[80];
    char *at = text;

    if (!procfs_reread(schedstat_fd, text, sizeof text))
        return false;
    schedule->cpu_ns = strtoull(at, &at, 10);
    schedule->core_wait_ns = strtoull(at, &at, 10);
    schedule->turns = strtoull(at, NULL, 10);
    return schedule->turns > 0;
}

uint64_t procfs_peak_rss_kib(int process_fd)
{
    char text[STATUS_BYTES];
    const char *peak;

    procfs_read(process_fd, "status", text, sizeof text);
    peak = procfs_field(text, "VmHWM:");
    return peak ? strtoull(peak, NULL, 10) : 0;
}

uint64_t procfs_pid_namespace(int process_fd)
{
    struct stat status;

    return fstatat(process_fd, "ns/pid", &status, 0) == 0 ? status.st_ino : 0;
}

static bool is_called(int process_fd, uint64_t pid_namespace, uint32_t inner_id)
{
    char text[STATUS_BYTES];
    const char *ids;
    const char *last;

    if (procfs_pid_namespace(process_fd) != pid_namespace
        || !procfs_read(process_fd, "status", text, sizeof text)
        || !(ids = procfs_field(text, "NSpid:")))
        return false;
    last = memrchr(ids, '\t', strcspn(ids, "\n"));
    return last && strtoul(last, NULL, 10) == inner_id;
}

pid_t procfs_translate(int folder_fd, const char *name, uint64_t pid_namespace, uint32_t inner_id)
{
    int fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    const struct dirent *entry;
    pid_t found = 0;

    while (folder && !found && (entry = readdir(folder))) {
        uint64_t id;
        int member_fd;

        if (!text_to_number(entry->d_name, INT32_MAX, &id)
            || (member_fd = openat(fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
            continue;
        if (is_called(member_fd, pid_namespace, inner_id))
            found = (pid_t)id;
        close(member_fd);
    }
    if (folder)
        closedir(folder);
    return found;
}

bool procfs_oom_file(int process_fd, char path[PATH_MAX])
{
    char text[4096];
    const char *group;

    procfs_read(process_fd, "cgroup", text, sizeof text);
    if ((group = strstr(text, ":memory:"))) {
        group += strlen(":memory:");
        snprintf(path, PATH_MAX, "/sys/fs/cgroup/memory%.*s/memory.oom_control",
                 (int)strcspn(group, "\n"), group);
    } else if ((group = procfs_field(text, "0::"))) {
        snprintf(path, PATH_MAX, "/sys/fs/cgroup%.*s/memory.events", (int)strcspn(group, "\n"),
                 group);
    }
    return group != NULL;
}

bool procfs_oom_kills(const char *path, uint64_t *kills)
{
    char text[512];
    const char *count;

    procfs_read(AT_FDCWD, path, text, sizeof text);
    count = procfs_field(text, "oom_kill ");
    if (count)
        *kills = strtoull(count, NULL, 10);
    return count != NULL;
}
