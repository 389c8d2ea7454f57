#include "sampler/collector/core/procfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

#define STATUS_BYTES 16384
#define CHILDREN_BYTES_MAX (1UL << 20)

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

bool procfs_thread_stat(int process_fd, pid_t tid, struct process_stat *stat)
{
    char path[64];

    snprintf(path, sizeof path, "task/%d/stat", tid);
    return process_stat_read(process_fd, path, stat);
}

int procfs_open_of_thread(int process_fd, pid_t tid, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "task/%d/%s", tid, name);
    return openat(process_fd, path, O_RDONLY | O_CLOEXEC);
}

uint32_t procfs_parent(uint32_t pid)
{
    struct process_stat stat;
    char path[32];

    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    return process_stat_read(AT_FDCWD, path, &stat) ? stat.parent : 0;
}

/* The kernel's name for a process's CPU clock. clock_getcpuclockid() would cost a system call. */
uint64_t procfs_cpu_ns(pid_t pid)
{
    struct timespec time;

    return clock_gettime((clockid_t)(~(uint32_t)pid << 3 | 2), &time) == 0 ? timespec_ns(time) : 0;
}

unsigned procfs_thread_count(int process_fd)
{
    struct stat status;

    return fstatat(process_fd, "task", &status, 0) == 0 ? (unsigned)excess(status.st_nlink, 2) : 0;
}

static void list_numbered(int folder_fd, const char *name, pid_list *list)
{
    int fd = openat(folder_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    const struct dirent *entry;
    uint64_t id;

    if (!folder) {
        close_if_open(fd);
        return;
    }
    while ((entry = readdir(folder))) {
        if (text_to_number(entry->d_name, INT32_MAX, &id))
            vector_push(list, (pid_t)id);
    }
    closedir(folder);
}

void procfs_list_threads(int process_fd, pid_list *list)
{
    list_numbered(process_fd, "task", list);
}

static void list_children_of_thread(int process_fd, pid_t tid, pid_list *list)
{
    struct buffer text = {0};
    int fd = procfs_open_of_thread(process_fd, tid, "children");

    if (fd >= 0 && buffer_read_fd(&text, fd, CHILDREN_BYTES_MAX) == 0) {
        for (char *at = text.data; at && *at >= '0' && *at <= '9'; at += *at == ' ')
            vector_push(list, (pid_t)strtol(at, &at, 10));
    }
    close_if_open(fd);
    buffer_release(&text);
}

void procfs_list_children(int process_fd, pid_t pid, pid_list *list)
{
    pid_list threads = {0};

    if (procfs_thread_count(process_fd) == 1) {
        list_children_of_thread(process_fd, pid, list);
        return;
    }
    procfs_list_threads(process_fd, &threads);
    for (size_t i = 0; i < threads.count; i++)
        list_children_of_thread(process_fd, threads.items[i], list);
    vector_release(&threads);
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

uint32_t procfs_inner_id(int process_fd)
{
    char text[STATUS_BYTES];
    const char *ids;
    const char *last;

    procfs_read(process_fd, "status", text, sizeof text);
    ids = procfs_field(text, "NSpid:");
    last = ids ? memrchr(ids, '\t', strcspn(ids, "\n")) : NULL;
    return last ? (uint32_t)strtoul(last, NULL, 10) : 0;
}

pid_t procfs_translate(int folder_fd, const char *name, uint64_t pid_namespace, uint32_t inner_id)
{
    pid_list members = {0};
    pid_t found = 0;

    list_numbered(folder_fd, name, &members);
    for (size_t i = 0; !found && i < members.count; i++) {
        char path[64];
        int fd;

        snprintf(path, sizeof path, "%s/%d", name, members.items[i]);
        fd = openat(folder_fd, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (procfs_pid_namespace(fd) == pid_namespace && procfs_inner_id(fd) == inner_id)
            found = members.items[i];
        close_if_open(fd);
    }
    vector_release(&members);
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
