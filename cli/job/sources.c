#include "cli/job/sources.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/report/reading.h"
#include "cli/job/local.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"

#define SOURCE_BYTES_MAX (64 * MIB)

/* The server vouches for a job's user. In a folder that is only a claim, which its owner bears out.
 */
uid_t sources_author(const struct subject *subject, const json_t *report)
{
    uid_t user = (uid_t)count_at(value_at(report, "job"), "uid");
    char path[PATH_MAX];
    struct stat status;

    if (subject_kind(subject) == SUBJECT_JOB)
        return user;
    if (lstat(local_folder_file(path, subject->name), &status) == 0 && status.st_uid == user)
        return user;
    return SOURCES_NO_AUTHOR;
}

bool sources_are_own(const struct sources *sources)
{
    return sources->author == geteuid();
}

static bool lies_in(const char *path, const char *folder)
{
    char real_path[PATH_MAX];
    char real_folder[PATH_MAX];
    size_t length;

    if (!folder || !realpath(path, real_path) || !realpath(folder, real_folder))
        return false;
    length = strlen(real_folder);
    return text_starts_with(real_path, real_folder) && (length == 1 || real_path[length] == '/');
}

/* `held` names the file by a descriptor, so what is judged here is what is read. */
static bool may_read(const struct sources *sources, const char *held, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return false;
    return sources_are_own(sources) || status->st_uid == sources->author
           || lies_in(held, sources->folder);
}

/* O_PATH opens no pipe or device. */
static bool read_path(const struct sources *sources, const char *path, struct source *source)
{
    int holder = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    char held[32];
    int fd = -1;
    bool whole;

    snprintf(held, sizeof held, "/proc/self/fd/%d", holder);
    if (holder >= 0 && fstat(holder, &status) == 0 && may_read(sources, held, &status))
        fd = open(held, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    source->text.size = 0;
    whole = fd >= 0 && buffer_read_fd(&source->text, fd, SOURCE_BYTES_MAX) == 0
            && source->text.size > 0;
    if (whole) {
        source->changed_at = (double)timespec_ns(status.st_mtim) / NS_PER_S;
        snprintf(source->path, sizeof source->path, "%s", path);
    }
    close_if_open(fd);
    close_if_open(holder);
    return whole;
}

/* Under the folder it tries ever shorter ends of the path. */
bool sources_read(const struct sources *sources, const char *file, struct source *source)
{
    if (!*file)
        return false;
    for (const char *end = file; sources->folder && end; end = strchr(end + 1, '/')) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", sources->folder, end);
        if (read_path(sources, path, source))
            return true;
    }
    return read_path(sources, file, source);
}
