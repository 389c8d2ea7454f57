/* What Linux tells of a process from outside. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_PROCFS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_PROCFS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/base/process_stat.h"
#include "common/base/vector.h"

#define PROCFS_MAPS_BYTES_MAX (64UL << 20)

struct schedule {
    uint64_t cpu_ns;
    uint64_t core_wait_ns; /* without a wait that is still going on */
    uint64_t turns;        /* how often it got a core */
};

/* Opens /proc/PID. The descriptor never comes to mean another process. */
int procfs_open(pid_t pid);

/* These read at most `size` - 1 bytes, and end them with a NUL. */
bool procfs_read(int folder_fd, const char *name, char *text, size_t size);
bool procfs_reread(int fd, char *text, size_t size);

/* What follows `label` at the start of a line, or NULL. */
const char *procfs_field(const char *text, const char *label);

/* The number there, or 0. */
uint64_t procfs_number(const char *text, const char *label);

/* From the path of a file that a process has open or mapped. */
void procfs_drop_deleted_mark(char *path);

struct mapping {
    uintptr_t start;
    uintptr_t end;
    bool executable;
    uint64_t offset;
    uint64_t inode;
    char *path;
};

/* Of a line of /proc/PID/maps, into which the path then points. */
bool procfs_parse_mapping(char *line, struct mapping *mapping);

bool procfs_maps_file(int process_fd, const char *name);
bool procfs_thread_stat(int process_fd, pid_t tid, struct process_stat *stat);
int procfs_open_of_thread(int process_fd, pid_t tid, const char *name);
uint32_t procfs_parent(uint32_t pid); /* 0 if not known */
bool procfs_schedule(int schedstat_fd, struct schedule *schedule);
uint64_t procfs_peak_rss_kib(int process_fd);
uint64_t procfs_pid_namespace(int process_fd);
uint32_t procfs_inner_id(int process_fd); /* in its own pid namespace; 0 if not known */
uint64_t procfs_cpu_ns(pid_t pid);        /* of all its threads; 0 if it is gone */
unsigned procfs_thread_count(int process_fd);

typedef VECTOR(pid_t) pid_list;

/* These add to the list. The second takes the children of all the process's threads. */
void procfs_list_threads(int process_fd, pid_list *list);
void procfs_list_children(int process_fd, pid_t pid, pid_list *list);

/* Among the numbered folders in `name`, finds the process or thread that is called `inner_id` in
 * the pid namespace `pid_namespace`. Returns its id for us, or 0. */
pid_t procfs_translate(int folder_fd, const char *name, uint64_t pid_namespace, uint32_t inner_id);

/* The file in which the process's cgroup counts kills for lack of memory, and that count. */
bool procfs_oom_file(int process_fd, char path[PATH_MAX]);
bool procfs_oom_kills(const char *path, uint64_t *kills);

#endif
