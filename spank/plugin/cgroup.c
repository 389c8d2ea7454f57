#include "spank/plugin/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"

#define MEMBERSHIP_BYTES_MAX 65536
#define STEPD_LINE "0::/*/step_*/slurm"

static const char *find_mount(void)
{
    /* The second is where it is mounted beside version 1. */
    static const char *const mounts[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
    struct statfs system;

    for (size_t i = 0; i < sizeof mounts / sizeof *mounts; i++) {
        if (statfs(mounts[i], &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC)
            return mounts[i];
    }
    return NULL;
}

/* The path of the step's cgroup below the mount, cut out of `membership`; or NULL. */
static const char *find_step(char *membership)
{
    while (membership) {
        char *line = strsep(&membership, "\n");

        if (fnmatch(STEPD_LINE, line, 0) == 0) {
            *strrchr(line, '/') = '\0';
            return strchr(line, '/');
        }
    }
    return NULL;
}

/* A job that was requeued may find the one that it had to leave. */
static bool make_folder(struct cgroup *cgroup, const char *step)
{
    const char *mount = step ? find_mount() : NULL;

    return mount
           && snprintf(cgroup->folder, sizeof cgroup->folder, "%s%s/siteprof", mount, step)
                  < (int)sizeof cgroup->folder
           && (mkdir(cgroup->folder, 0755) == 0 || errno == EEXIST);
}

void cgroup_create(struct cgroup *cgroup)
{
    struct buffer membership = {0};

    if (buffer_read_file(&membership, "/proc/self/cgroup", MEMBERSHIP_BYTES_MAX, NULL) < 0
        || !make_folder(cgroup, find_step(membership.data)))
        cgroup->folder[0] = '\0';
    buffer_release(&membership);
}

/* Linux has this file from 5.14 on. Without it, each of ours still dies with its parent. */
static void kill_members(const struct cgroup *cgroup)
{
    char path[sizeof cgroup->folder + sizeof "/cgroup.kill"];
    int fd;

    snprintf(path, sizeof path, "%s/cgroup.kill", cgroup->folder);
    fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0)
        write_all(fd, "1", 1);
    close_if_open(fd);
}

bool cgroup_remove(const struct cgroup *cgroup, int64_t deadline)
{
    if (!cgroup->folder[0])
        return true;
    kill_members(cgroup);
    while (rmdir(cgroup->folder) < 0 && errno == EBUSY) {
        if (deadline_left_ms(deadline) == 0)
            return false;
        poll(NULL, 0, 2);
    }
    return true;
}
