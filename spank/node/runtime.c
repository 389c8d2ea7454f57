#include "spank/node/runtime.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/text.h"
#include "common/format/upload.h"
#include "common/inject/arguments.h"
#include "common/inject/step_folder.h"

/* Then the pid of its slurmstepd, the job, the step, and a random part. */
#define FOLDER_PREFIX "step."

/* Well beyond the time from a folder's making to slurmstepd's claim on it. */
#define UNCLAIMED_S_MAX 60

/* The pid tells nothing, as each job may have a pid namespace of its own. An agent holds the flock,
 * and may outlive its slurmstepd. */
static bool is_abandoned(int runtime_fd, const char *name)
{
    struct stat status;
    bool abandoned;
    int fd;

    if (!text_starts_with(name, FOLDER_PREFIX)
        || fstatat(runtime_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0
        || time(NULL) - status.st_mtime < UNCLAIMED_S_MAX)
        return false;
    fd = openat(runtime_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    abandoned = fd >= 0 && !step_folder_is_claimed(fd) && flock(fd, LOCK_EX | LOCK_NB) == 0;
    close_if_open(fd);
    return abandoned;
}

static void remove_abandoned(const struct node *node, int runtime_fd)
{
    DIR *folder = fdopendir(runtime_fd);
    const struct dirent *entry;

    while (folder && (entry = readdir(folder))) {
        char path[2 * PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", node->runtime_dir, entry->d_name);
        if (is_abandoned(runtime_fd, entry->d_name))
            step_folder_remove(path);
    }
    if (folder)
        closedir(folder);
}

int runtime_add_step(const struct node *node, char folder[2 * PATH_MAX], struct error *err)
{
    int runtime_fd = node_open_folder(node->runtime_dir, 0755, err);

    if (runtime_fd < 0)
        return -1;
    remove_abandoned(node, runtime_fd);
    snprintf(folder, 2UL * PATH_MAX, "%s/" FOLDER_PREFIX "%d.%s.%s.XXXXXX", node->runtime_dir,
             getppid(), argument_text(node->argv, "job"), argument_text(node->argv, "step"));
    return step_folder_create(folder, (uid_t)argument_number(node->argv, "uid"),
                              (gid_t)argument_number(node->argv, "gid"), err);
}

static bool read_srun_step(const char *name, uint32_t job, uint32_t *step)
{
    char *at =
        text_starts_with(name, FOLDER_PREFIX) ? strchr(name + strlen(FOLDER_PREFIX), '.') : NULL;

    if (!at || strtoul(at + 1, &at, 10) != job || *at != '.')
        return false;
    *step = (uint32_t)strtoul(at + 1, &at, 10);
    return *at == '.' && *step < STEP_INTERACTIVE;
}

static bool is_unfinished(const struct node *node, const char *name)
{
    char path[2 * PATH_MAX];
    bool unfinished;
    int fd;

    snprintf(path, sizeof path, "%s/%s", node->runtime_dir, name);
    fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    unfinished = fd >= 0 && step_folder_is_claimed(fd) && step_folder_is_whole(path);
    close_if_open(fd);
    return unfinished;
}

bool runtime_has_steps(const struct node *node, uint32_t job, uint32_t *last)
{
    DIR *folder = opendir(node->runtime_dir);
    const struct dirent *entry;
    bool found = false;
    uint32_t step;

    while (folder && (entry = readdir(folder))) {
        if (read_srun_step(entry->d_name, job, &step) && is_unfinished(node, entry->d_name)) {
            *last = step > *last ? step : *last;
            found = true;
        }
    }
    if (folder)
        closedir(folder);
    return found;
}
