/* Prepares a step's folder, and clears away those whose slurmstepd has died. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/files.h"
#include "common/base/prefix.h"
#include "common/base/text.h"
#include "common/inject/arguments.h"
#include "common/inject/injection.h"
#include "common/inject/step_folder.h"
#include "spank/node/policy.h"

/* Then the pid of its slurmstepd, the job, and a random part. */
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

int command_begin(struct node *node, struct error *err)
{
    struct mode mode = mode_parse(argument_text(node->argv, "mode"));
    char collector[PATH_MAX];
    char folder[2 * PATH_MAX];
    int runtime_fd;

    if (policy_declines(node))
        return 0;
    if (injection_check(argument_text(node->argv, "sampler"), mode,
                        prefix_path(collector, PREFIX_COLLECTOR), err)
            < 0
        || (runtime_fd = node_open_folder(node->runtime_dir, 0755, err)) < 0)
        return -1;
    remove_abandoned(node, runtime_fd);
    snprintf(folder, sizeof folder, "%s/" FOLDER_PREFIX "%d.%s.XXXXXX", node->runtime_dir,
             getppid(), argument_text(node->argv, "job"));
    if (step_folder_create(folder, (uid_t)argument_number(node->argv, "uid"),
                           (gid_t)argument_number(node->argv, "gid"), err)
        < 0)
        return -1;
    printf("%s\n%u\n%s\n%d\n", folder, node->config->rate_hz, node->config->exclude,
           sampling_is_outside_alone(node->config->sampling, mode));
    return 0;
}
