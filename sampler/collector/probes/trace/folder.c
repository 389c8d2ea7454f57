#include "sampler/collector/probes/trace/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/files.h"
#include "common/format/message.h"

/* The job may need the same file system. It is left this much, or half of what was free. */
#define SPARE_BYTES_MAX (1024 * MIB)
#define CHECK_EVERY_BYTES MIB

/* MPI calls stop this part short of the limit, so that samples can go on. */
#define KEPT_FOR_SAMPLES 8

void trace_folder_init(struct trace_folder *folder, const struct trace_file_plan *plan)
{
    *folder = (struct trace_folder){
        .plan = *plan,
        .status = {.bytes = plan->bytes,
                   .limit_bytes = plan->limit_bytes,
                   .takes_mpi = true,
                   .takes_any = true},
        .fd = -1,
    };
}

void trace_folder_close(struct trace_folder *folder)
{
    close_if_open(folder->fd);
}

static bool stop(struct trace_folder *folder, const char *problem)
{
    snprintf(folder->status.problem, sizeof folder->status.problem, "%s", problem);
    folder->status.takes_any = folder->status.takes_mpi = false;
    return false;
}

static bool stop_for_errno(struct trace_folder *folder)
{
    char cause[TRACE_PROBLEM_BYTES / 2];
    char problem[TRACE_PROBLEM_BYTES];

    snprintf(problem, sizeof problem, "The folder could not be written (%s).",
             strerror_r(errno, cause, sizeof cause));
    return stop(folder, problem);
}

static void remove_earlier_traces(DIR *entries, uint64_t own_id)
{
    const struct dirent *entry;
    uint64_t id;

    while ((entry = readdir(entries))) {
        if (trace_file_id(entry->d_name, &id) && id != own_id)
            unlinkat(dirfd(entries), entry->d_name, 0);
    }
}

/* Takes the first part's number that is free. */
static int create_part(int folder_fd, TraceHead *head, char name[NAME_MAX + 1])
{
    for (head->part = 0; head->part < TRACE_PARTS_MAX; head->part++) {
        int fd = openat(folder_fd, trace_file_name(name, head->id, head->part),
                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

static bool have_one_owner(int fd, int other_fd)
{
    struct stat one;
    struct stat other;

    return fstat(fd, &one) == 0 && fstat(other_fd, &other) == 0 && one.st_uid == other.st_uid;
}

/* A file system may show its own idea of the user, so the new file tells who that is. */
static bool create_in_own_folder(struct trace_folder *folder, DIR *entries)
{
    struct trace_file_plan *plan = &folder->plan;
    char name[NAME_MAX + 1];

    folder->fd = create_part(dirfd(entries), &plan->head, name);
    if (folder->fd < 0)
        return stop_for_errno(folder);
    if (!have_one_owner(folder->fd, dirfd(entries))) {
        unlinkat(dirfd(entries), name, 0);
        return stop(folder, "The folder belongs to another user.");
    }
    if (plan->replaces)
        remove_earlier_traces(entries, plan->head.id);
    return true;
}

/* The folder's name is easy to foresee, so in a shared place somebody else may have taken it. */
static bool create_file(struct trace_folder *folder)
{
    const char *path = folder->plan.folder;
    struct stat status;
    DIR *entries;
    bool created;
    int fd;

    if (make_folders(path, 0700) < 0)
        return stop_for_errno(folder);
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return stop(folder, "The folder is a symbolic link, which is not followed.");
    fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || !(entries = fdopendir(fd))) {
        stop_for_errno(folder);
        close_if_open(fd);
        return false;
    }
    created = create_in_own_folder(folder, entries);
    closedir(entries);
    return created;
}

/* What is half written goes, so that the file ends with a whole block. */
static bool append(struct trace_folder *folder, const struct buffer *bytes)
{
    if (write_all(folder->fd, bytes->data, bytes->size) < 0) {
        stop_for_errno(folder);
        /* If this fails too, a reader finds the last block cut short. */
        (void)!ftruncate(folder->fd, (off_t)folder->size);
        return false;
    }
    folder->size += bytes->size;
    folder->status.bytes += bytes->size;
    return true;
}

static bool write_head(struct trace_folder *folder)
{
    TraceBlock block = TRACE_BLOCK__INIT;
    struct buffer packed = {0};
    struct buffer bytes = {0};
    bool written;

    block.head = &folder->plan.head;
    if (message_pack(&block.base, &packed) < 0
        || buffer_append(&bytes, TRACE_MAGIC, TRACE_MAGIC_BYTES) < 0
        || trace_block_frame(&packed, &bytes) < 0)
        written = stop_for_errno(folder);
    else
        written = append(folder, &bytes);
    buffer_release(&packed);
    buffer_release(&bytes);
    return written;
}

static uint64_t free_bytes(const struct statfs *system)
{
    return (uint64_t)system->f_bavail * (uint64_t)system->f_bsize;
}

static bool open_file(struct trace_folder *folder)
{
    struct trace_file_plan *plan = &folder->plan;
    struct statfs system;

    if (!create_file(folder))
        return false;
    if (fstatfs(folder->fd, &system) == 0) {
        folder->spare_bytes = lesser(free_bytes(&system) / 2, SPARE_BYTES_MAX);
        if (system.f_type == TMPFS_MAGIC)
            folder->status.limit_bytes = lesser(plan->limit_bytes, plan->in_memory_max);
    }
    return write_head(folder);
}

/* What is in the page cache counts against the job's memory, so it is sent on its way here too. */
static bool leaves_enough_free(struct trace_folder *folder, size_t more)
{
    struct statfs system;

    if (folder->size + more
        < folder->checked_size + lesser(CHECK_EVERY_BYTES, folder->spare_bytes / 4))
        return true;
    folder->checked_size = folder->size + more;
    posix_fadvise(folder->fd, 0, 0, POSIX_FADV_DONTNEED);
    if (folder->spare_bytes > 0 && fstatfs(folder->fd, &system) == 0
        && free_bytes(&system) < folder->spare_bytes + more)
        return stop(folder, "Writing stopped, as the file system was nearly full.");
    return true;
}

static bool is_within_limit(struct trace_file_status *status, size_t more, bool is_mpi)
{
    uint64_t limit = status->limit_bytes - (is_mpi ? status->limit_bytes / KEPT_FOR_SAMPLES : 0);

    if (status->bytes + more <= limit)
        return true;
    status->limit_reached = true;
    status->takes_mpi = false;
    status->takes_any = is_mpi;
    return false;
}

bool trace_folder_write(struct trace_folder *folder, const struct buffer *packed, bool is_mpi)
{
    struct buffer bytes = {0};
    bool written;

    if (!(is_mpi ? folder->status.takes_mpi : folder->status.takes_any)
        || (folder->fd < 0 && !open_file(folder)))
        return false;
    if (trace_block_frame(packed, &bytes) < 0)
        written = stop(folder, "The collector ran out of memory.");
    else
        written = is_within_limit(&folder->status, bytes.size, is_mpi)
                  && leaves_enough_free(folder, bytes.size) && append(folder, &bytes);
    buffer_release(&bytes);
    return written;
}
