/* Checks of a node's two folders. The plugin makes them, so one that is absent may be well. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "cli/doctor/doctor.h"
#include "common/base/limits.h"
#include "common/site/node_name.h"
#include "common/site/spool_names.h"

#define FREE_MIB_LEAST 16
#define STUCK_AFTER_S 3600

struct folder {
    char path[PATH_MAX];
    struct statfs system; /* where it lies, or would */
};

struct spool_tally {
    size_t waiting;
    size_t stuck;
    size_t rejected;
    bool dropped;
};

static enum verdict diagnose_owner(struct diagnosis *diagnosis, const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return VERDICT_OK;
    if (S_ISDIR(status.st_mode) && status.st_uid == doctor_slurmd_uid()
        && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return VERDICT_OK;
    error_set(&diagnosis->cure, "chown %u %s && chmod go-w %s", doctor_slurmd_uid(), path, path);
    return diagnose(diagnosis, VERDICT_FAILED,
                    "%s must be a folder of slurmd's user that nobody else can write to", path);
}

static enum verdict diagnose_room(struct diagnosis *diagnosis, struct folder *folder)
{
    char copy[PATH_MAX];
    char *nearest = memcpy(copy, folder->path, sizeof copy);
    int result;

    while ((result = statfs(nearest, &folder->system)) < 0 && (errno == ENOENT || errno == EACCES))
        nearest = dirname(nearest);
    if (result < 0)
        return diagnose(diagnosis, VERDICT_FAILED, "cannot use %s (%s)", folder->path,
                        strerror(errno));
    if (folder->system.f_flags & ST_RDONLY)
        return diagnose(diagnosis, VERDICT_FAILED, "%s is read-only", folder->path);
    if (folder->system.f_bavail * (uint64_t)folder->system.f_bsize < FREE_MIB_LEAST * MIB)
        return diagnose(diagnosis, VERDICT_FAILED, "%s has under %d MiB free", folder->path,
                        FREE_MIB_LEAST);
    return VERDICT_OK;
}

static bool is_usable(struct diagnosis *diagnosis, const char *key, const char *pattern,
                      struct folder *folder)
{
    node_name_expand(folder->path, pattern, diagnosis->node);
    error_set(&diagnosis->cure, "make room there, or choose another %s in %s", key,
              diagnosis->config->path);
    return diagnose_room(diagnosis, folder) == VERDICT_OK
           && diagnose_owner(diagnosis, folder->path) == VERDICT_OK;
}

/* Root's slurmd runs everybody's jobs, which must get through each folder on the way. */
static bool is_open_to_jobs(struct diagnosis *diagnosis, const struct folder *folder)
{
    char copy[PATH_MAX];
    struct stat status;

    if (doctor_slurmd_uid() != 0)
        return true;
    for (char *path = memcpy(copy, folder->path, sizeof copy); path[1]; path = dirname(path)) {
        if (stat(path, &status) == 0 && !(status.st_mode & S_IXOTH)) {
            error_set(&diagnosis->cure, "chmod o+x %s", path);
            diagnose(diagnosis, VERDICT_FAILED, "jobs cannot reach %s", folder->path);
            return false;
        }
    }
    return true;
}

enum verdict check_runtime(struct diagnosis *diagnosis)
{
    struct folder folder;

    if (!is_usable(diagnosis, "runtime_dir", diagnosis->config->runtime_dir, &folder)
        || !is_open_to_jobs(diagnosis, &folder))
        return VERDICT_FAILED;
    if (folder.system.f_type == TMPFS_MAGIC)
        return diagnose(diagnosis, VERDICT_OK, "%s is on tmpfs, with room", folder.path);
    error_set(&diagnosis->cure, "set runtime_dir to a folder on tmpfs, such as /run/siteprof");
    return diagnose(diagnosis, VERDICT_WARNING, "%s is not on tmpfs, so samples cost disk writes",
                    folder.path);
}

static struct spool_tally tally_spool(DIR *spool)
{
    struct spool_tally tally = {0};
    const struct dirent *file;
    struct stat status;

    while ((file = readdir(spool))) {
        const char *suffix = strrchr(file->d_name, '.') ?: "";

        tally.dropped |= strcmp(file->d_name, SPOOL_DROPPED_LIST) == 0;
        tally.rejected += strcmp(suffix, SPOOL_REJECTED) == 0;
        if (strcmp(suffix, SPOOL_WAITING) == 0
            && fstatat(dirfd(spool), file->d_name, &status, 0) == 0) {
            tally.waiting++;
            tally.stuck += time(NULL) - status.st_mtime > STUCK_AFTER_S;
        }
    }
    return tally;
}

static enum verdict diagnose_tally(struct diagnosis *diagnosis, const char *path,
                                   struct spool_tally tally)
{
    if (tally.stuck > 0) {
        error_set(&diagnosis->cure, "run `siteprof flush`, and have a timer do so "
                                    "(systemctl enable --now siteprof-flush.timer)");
        return diagnose(diagnosis, VERDICT_FAILED, "%zu in %s for over an hour", tally.stuck, path);
    }
    if (tally.dropped) {
        error_set(&diagnosis->cure, "raise spool_max_mib; `siteprof flush` names what was lost");
        return diagnose(diagnosis, VERDICT_WARNING, "%s was full, and dropped profiles", path);
    }
    if (tally.rejected > 0) {
        error_set(&diagnosis->cure,
                  "the system log says why; then run `siteprof flush --rejected`, "
                  "or delete *" SPOOL_REJECTED);
        return diagnose(diagnosis, VERDICT_WARNING, "%zu in %s that the server refused for good",
                        tally.rejected, path);
    }
    return diagnose(diagnosis, VERDICT_OK, "%zu waiting in %s", tally.waiting, path);
}

enum verdict check_spool(struct diagnosis *diagnosis)
{
    struct spool_tally tally = {0};
    struct folder folder;
    DIR *spool;

    if (!is_usable(diagnosis, "spool_dir", diagnosis->config->spool_dir, &folder))
        return VERDICT_FAILED;
    spool = opendir(folder.path);
    if (spool) {
        tally = tally_spool(spool);
        closedir(spool);
    } else if (errno != ENOENT) {
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs slurmd's user");
    }
    return diagnose_tally(diagnosis, folder.path, tally);
}
