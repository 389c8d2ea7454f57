#include "sampler/collector/core/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/inject/environment.h"
#include "sampler/collector/core/watch.h"

/* Those that stay as the parent of what they run. */
#define RUNTIMES "bwrap,unshare,apptainer,singularity,starter,starter-suid"
#define DESCENDANTS_MAX 64

struct family {
    pid_t pids[DESCENDANTS_MAX];
    size_t count;
};

static bool is_runtime(const char *executable)
{
    return environment_list_has(RUNTIMES, text_file_name(executable));
}

/* Of its main thread alone. */
static void add_children(struct family *family, int process_fd)
{
    char text[DESCENDANTS_MAX * sizeof "4194304"];
    char name[sizeof "task//children" + sizeof "4194304" * 2];
    char *end;

    if (!procfs_read(process_fd, "stat", text, sizeof text))
        return;
    snprintf(name, sizeof name, "task/%d/children", (pid_t)strtol(text, NULL, 10));
    if (!procfs_read(process_fd, name, text, sizeof text))
        return;
    for (const char *rest = text; family->count < DESCENDANTS_MAX; rest = end) {
        pid_t child = (pid_t)strtol(rest, &end, 10);

        if (child <= 0 || *end != ' ')
            return;
        family->pids[family->count++] = child;
    }
}

static bool lacks_folder(const struct collector *collector, int process_fd)
{
    char path[sizeof "root" + PATH_MAX];

    snprintf(path, sizeof path, "root%s", collector->settings.segments);
    return faccessat(process_fd, path, W_OK, 0) < 0 && (errno == ENOENT || errno == EROFS);
}

/* The CPU time so far is this program's, unless the process ran another that is listed. */
static void leave_out_earlier_cpu(const struct collector *collector, int process_fd,
                                  struct process_info *info)
{
    struct process_times times;

    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct process_info *other = &collector->watches[i]->info;

        if (other->pid == info->pid && other->pid_namespace == info->pid_namespace
            && procfs_times(process_fd, &times)) {
            info->user_us_before = times.user_us;
            info->system_us_before = times.system_us;
        }
    }
}

/* The id is the same at each look, until the process runs another program. */
static void post_process_info(const struct collector *collector, const struct process_info *runtime,
                              int process_fd, pid_t pid)
{
    struct process_info info = {.pid = (uint32_t)pid,
                                .pid_namespace = collector->pid_namespace,
                                .start_ns = clock_ns(CLOCK_MONOTONIC),
                                .obstacle = OBSTACLE_HIDDEN};
    char path[PROCESS_INFO_PATH_BYTES];
    struct stat program;

    if (fstatat(process_fd, "exe", &program, 0) < 0)
        return;
    info.id = program.st_ino ^ (uint64_t)pid << 32;
    if (map_get(&collector->watched, info.id)
        || readlinkat(process_fd, "exe", info.executable, sizeof info.executable - 1) <= 0
        || is_runtime(info.executable)
        || procfs_maps_file(process_fd, collector->settings.segments))
        return;
    procfs_drop_deleted_mark(info.executable);
    memcpy(info.command, info.executable, sizeof info.executable);
    memcpy(info.variables, runtime->variables, sizeof info.variables);
    memcpy(info.pmix_namespace, runtime->pmix_namespace, sizeof info.pmix_namespace);
    leave_out_earlier_cpu(collector, process_fd, &info);
    process_info_post(&info, collector->settings.segments, path);
}

static void look_below(const struct collector *collector, const struct watch *runtime)
{
    struct family family = {.count = 0};

    add_children(&family, runtime->loader.process_fd);
    for (size_t i = 0; i < family.count; i++) {
        int process_fd = procfs_open(family.pids[i]);

        if (process_fd < 0)
            continue;
        if (lacks_folder(collector, process_fd))
            post_process_info(collector, &runtime->info, process_fd, family.pids[i]);
        add_children(&family, process_fd);
        close(process_fd);
    }
}

void containers_post_hidden(const struct collector *collector)
{
    for (size_t i = 0; i < collector->watch_count; i++) {
        const struct watch *watch = collector->watches[i];

        if (watch->loader.process_fd >= 0 && is_runtime(watch->info.executable))
            look_below(collector, watch);
    }
}
