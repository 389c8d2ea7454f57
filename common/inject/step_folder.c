#include "common/inject/step_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/inject/process_info.h"
#include "common/inject/task_log.h"

#define DEPTH_MAX 32
#define REMOVAL_TRIES 5 /* a process that outlives its step may still be adding files */
#define LIFTS_MAX 10000

struct removal {
    dev_t device;
    int top_fd;
    unsigned lifts;
};

static bool fill(int fd, uid_t uid, gid_t gid)
{
    int log_fd = openat(fd, STEP_TASK_LOG, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    close_if_open(log_fd);
    return log_fd >= 0 && mkdirat(fd, STEP_SEGMENTS, 0700) == 0
           && fchmodat(fd, STEP_SEGMENTS, 0700, 0) == 0
           && (uid == geteuid()
               || (fchownat(fd, STEP_SEGMENTS, uid, gid, 0) == 0 && fchmod(fd, 0711) == 0));
}

int step_folder_create(char *path, uid_t uid, gid_t gid, struct error *err)
{
    int result = 0;
    int fd;

    if (strlen(path) + sizeof "/" STEP_SEGMENTS > PROCESS_INFO_FOLDER_BYTES)
        return error_set(err, "the folder for samples has too long a path: %s", path);
    if (!mkdtemp(path))
        return error_set(err, "cannot make %s (%s)", path, strerror(errno));
    fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || !fill(fd, uid, gid)) {
        result = error_set(err, "cannot prepare %s (%s)", path, strerror(errno));
        step_folder_remove(path);
    }
    close_if_open(fd);
    return result;
}

/* This kind of lock is apart from the agent's flock on the same folder. */
int step_folder_claim(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd >= 0)
        fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
    return fd;
}

bool step_folder_is_claimed(int fd)
{
    struct flock lock = {.l_type = F_WRLCK};

    return fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK;
}

/* What lies too deep is moved to the top, for the next pass. */
static void lift(struct removal *removal, int parent_fd, const char *name)
{
    char lifted[32];

    snprintf(lifted, sizeof lifted, "lifted.%u", removal->lifts);
    if (removal->lifts < LIFTS_MAX && renameat(parent_fd, name, removal->top_fd, lifted) == 0)
        removal->lifts++;
}

// NOLINTNEXTLINE(misc-no-recursion): DEPTH_MAX bounds it.
static void remove_tree(struct removal *removal, int parent_fd, const char *name, int depth)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const struct dirent *entry;
    struct stat status;
    DIR *folder;

    if (fd < 0 || fstat(fd, &status) < 0 || status.st_dev != removal->device
        || !(folder = fdopendir(fd))) {
        close_if_open(fd);
        return;
    }
    if (depth == 0)
        removal->top_fd = fd;
    while ((entry = readdir(folder))) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0
            || unlinkat(fd, entry->d_name, 0) == 0)
            continue;
        if (depth < DEPTH_MAX)
            remove_tree(removal, fd, entry->d_name, depth + 1);
        else
            lift(removal, fd, entry->d_name);
    }
    closedir(folder);
    unlinkat(parent_fd, name, AT_REMOVEDIR);
}

static const char *task_log_of(const char *folder, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" STEP_TASK_LOG, folder);
    return path;
}

bool step_folder_is_whole(const char *path)
{
    char task_log[PATH_MAX];

    return path[0] && access(task_log_of(path, task_log), F_OK) == 0;
}

void step_folder_remove(const char *path)
{
    char task_log[PATH_MAX];
    struct removal removal = {.top_fd = -1};
    struct stat status;

    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        unlink(task_log_of(path, task_log));
    for (unsigned i = 0; i < REMOVAL_TRIES + removal.lifts && lstat(path, &status) == 0; i++) {
        removal.device = status.st_dev;
        remove_tree(&removal, AT_FDCWD, path, 0);
    }
}
