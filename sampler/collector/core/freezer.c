#include "sampler/collector/core/freezer.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "common/base/files.h"
#include "sampler/collector/core/procfs.h"

static int open_events(int process_fd)
{
    /* The second is where it is mounted beside version 1. */
    static const char *const mounts[] = {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"};
    char membership[4096];
    const char *group;
    int fd = -1;

    procfs_read(process_fd, "cgroup", membership, sizeof membership);
    group = procfs_field(membership, "0::");
    for (size_t i = 0; group && fd < 0 && i < sizeof mounts / sizeof *mounts; i++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s%.*s/cgroup.events", mounts[i], (int)strcspn(group, "\n"),
                 group);
        fd = open(path, O_RDONLY | O_CLOEXEC);
    }
    return fd;
}

/* The file also tells of a cgroup above the process's own. */
bool freezer_holds(struct freezer *freezer, int process_fd)
{
    char events[128];

    if (!freezer->sought)
        *freezer = (struct freezer){.sought = true, .events_fd = open_events(process_fd)};
    return freezer->events_fd >= 0 && procfs_reread(freezer->events_fd, events, sizeof events)
           && procfs_number(events, "frozen ") == 1;
}

void freezer_release(struct freezer *freezer)
{
    if (freezer->sought)
        close_if_open(freezer->events_fd);
    freezer->sought = false;
}
