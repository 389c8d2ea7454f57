#include "sampler/collector/probes/workload/inputs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/content.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "sampler/collector/core/image_mounts.h"
#include "sampler/collector/probes/workload/usual_files.h"

#define FILES_READ_MAX 16

/* Files are stamped by a clock that lags by up to a tick, and stdio writes after the exit is noted.
 */
#define STAMP_SLACK_NS (20 * NS_PER_MS)

/* An argument as `option` and `value`: "--in=a.txt", or "--in" and "a.txt". */
struct cursor {
    const char *argument;
    const char *value;
    char option[32];
    size_t index;
};

static bool next_argument(const struct inputs *inputs, struct cursor *cursor)
{
    const char *previous = cursor->argument ? cursor->argument : inputs->arguments.data;
    const char *equals;

    cursor->index += cursor->argument != NULL;
    cursor->argument = previous + strlen(previous) + 1;
    if (cursor->argument >= inputs->arguments.data + inputs->arguments.size)
        return false;
    equals = strchr(cursor->argument, '=');
    cursor->value = equals ? equals + 1 : cursor->argument;
    if (equals)
        snprintf(cursor->option, sizeof cursor->option, "%.*s", (int)(equals - cursor->argument),
                 cursor->argument);
    else
        snprintf(cursor->option, sizeof cursor->option, "%s", *previous == '-' ? previous : "");
    return true;
}

static bool option_is(const struct cursor *cursor, const char *pattern)
{
    return fnmatch(pattern, cursor->option + strspn(cursor->option, "-"), FNM_EXTMATCH) == 0;
}

/* O_PATH opens nothing, so a FIFO or a device does not notice. */
static int find_file(int folder_fd, const char *path, struct stat *status)
{
    int fd = openat(folder_fd, path, O_PATH | O_CLOEXEC);

    if (fd >= 0 && fstat(fd, status) == 0)
        return fd;
    close_if_open(fd);
    return -1;
}

/* Names under /proc and /dev would mean the collector's own files. */
static int find_named(const struct inputs *inputs, const char *path, struct stat *status)
{
    if (text_starts_with(path, "/proc/") || text_starts_with(path, "/sys/")
        || (text_starts_with(path, "/dev/") && !text_starts_with(path, "/dev/shm/")))
        return -1;
    return find_file(*path == '/' ? inputs->root_fd : inputs->cwd_fd, path + strspn(path, "/"),
                     status);
}

static bool was_read_by_now(const struct inputs *inputs, const struct stat *status)
{
    return timespec_ns(status->st_atim) + STAMP_SLACK_NS >= inputs->start_ns
           && timespec_ns(status->st_atim) >= timespec_ns(status->st_mtim);
}

static struct argument judge_file(const struct inputs *inputs, const struct cursor *cursor, int fd,
                                  const struct stat *status, unsigned *files_read)
{
    bool named_input = option_is(cursor, "@(i|in|inp|input*)");
    struct argument seen = {.kind = ARGUMENT_OUTPUT};

    if (!named_input
        && (status->st_size == 0 || timespec_ns(status->st_mtim) > inputs->start_ns
            || option_is(cursor, "@(o|out|outfile|output*|log|logfile)")))
        return seen;
    seen.content = ++*files_read <= FILES_READ_MAX ? content_hash(fd, status)
                                                   : hash_number(0, (uint64_t)status->st_size);
    seen.kind = seen.content ? ARGUMENT_INPUT : ARGUMENT_WORD;
    seen.inode = status->st_ino;
    seen.surely_input = named_input || was_read_by_now(inputs, status);
    /* A script that was started by its #! line is its interpreter's first argument. */
    seen.script =
        argument_is_script(cursor->value) || (cursor->index == 0 && (status->st_mode & S_IXUSR));
    return seen;
}

static void look_at_arguments(struct inputs *inputs)
{
    struct cursor cursor = {0};
    unsigned files_read = 0;

    while (next_argument(inputs, &cursor) && cursor.index < INPUTS_ARGUMENTS_MAX) {
        struct stat status;
        int fd = find_named(inputs, cursor.value, &status);

        if (fd >= 0 && S_ISREG(status.st_mode))
            inputs->seen[cursor.index] = judge_file(inputs, &cursor, fd, &status, &files_read);
        else if ((fd >= 0 && S_ISFIFO(status.st_mode))
                 || text_starts_with(cursor.value, "/dev/fd/"))
            inputs->seen[cursor.index].kind = ARGUMENT_STREAM;
        close_if_open(fd);
    }
}

/* A pipe that the parent has too is whatever the job was started with, and most likely empty. */
static bool is_pipe_of_its_own(const struct inputs *inputs, const struct stat *status)
{
    struct stat parents;

    return S_ISFIFO(status->st_mode) && fstatat(inputs->parent_fd, "fd/0", &parents, 0) == 0
           && parents.st_ino != status->st_ino;
}

static void look_at_stdin(struct inputs *inputs)
{
    struct stat status;
    int fd = find_file(inputs->process_fd, "fd/0", &status);

    if (fd < 0)
        return;
    if (S_ISREG(status.st_mode) && status.st_size > 0)
        inputs->stdin_hash = content_hash(fd, &status);
    inputs->stdin_unseen = is_pipe_of_its_own(inputs, &status);
    if (S_ISFIFO(status.st_mode) && !inputs->stdin_unseen)
        inputs->stdin_hash = inputs->srun_stdin_hash;
    close(fd);
}

/* By its path, so a folder that each job makes anew is still one. */
static void look_at_folder(struct inputs *inputs)
{
    char link[32];
    char path[PATH_MAX];
    ssize_t length;

    snprintf(link, sizeof link, "/proc/self/fd/%d", inputs->cwd_fd);
    length = readlink(link, path, sizeof path);
    inputs->folder_hash = hash_bytes(0, path, length > 0 ? (size_t)length : 0);
    inputs->usual_files_hash = usual_files_hash(inputs->cwd_fd, inputs->start_ns);
}

/* The last look asks only whether a file was written. That is not in a container's image, and the
 * folders that it shares with the node mostly have the same path on both. */
static void let_go_of_image(int *folder_fd)
{
    if (!image_mounts_hold(*folder_fd))
        return;
    close(*folder_fd);
    *folder_fd = open("/", O_PATH | O_CLOEXEC);
}

void inputs_look_first(struct inputs *inputs)
{
    /* A process that is gone has no cwd, so with one it was still there for the look at stdin. */
    look_at_stdin(inputs);
    inputs->root_fd = openat(inputs->process_fd, "root", O_PATH | O_CLOEXEC);
    inputs->cwd_fd = openat(inputs->process_fd, "cwd", O_PATH | O_CLOEXEC);
    close(inputs->process_fd);
    close_if_open(inputs->parent_fd);
    if (inputs->cwd_fd >= 0) {
        look_at_arguments(inputs);
        look_at_folder(inputs);
    }
    let_go_of_image(&inputs->root_fd);
    let_go_of_image(&inputs->cwd_fd);
}

static bool was_written(const struct inputs *inputs, const char *path, const struct argument *seen)
{
    struct stat status;
    int fd = find_named(inputs, path, &status);

    close_if_open(fd);
    if (fd < 0 || !S_ISREG(status.st_mode) || timespec_ns(status.st_mtim) <= inputs->start_ns)
        return false;
    if (seen->kind != ARGUMENT_INPUT)
        return true;
    if (status.st_ino == seen->inode && timespec_ns(status.st_atim) > inputs->start_ns
        && timespec_ns(status.st_atim) < inputs->end_ns)
        return false;
    /* The script may have changed an input since, for its next run. */
    return timespec_ns(status.st_mtim) <= inputs->end_ns + STAMP_SLACK_NS;
}

static uint64_t hash_arguments(struct inputs *inputs)
{
    struct cursor cursor = {0};
    uint64_t hash = argument_hash_begin();

    while (next_argument(inputs, &cursor)) {
        bool looked_at = cursor.index < INPUTS_ARGUMENTS_MAX;
        struct argument seen = looked_at ? inputs->seen[cursor.index] : (struct argument){0};

        if (seen.kind == ARGUMENT_STREAM)
            return 0;
        if (looked_at && !seen.surely_input && was_written(inputs, cursor.value, &seen))
            seen.kind = ARGUMENT_OUTPUT;
        inputs->input_named |= seen.kind == ARGUMENT_INPUT && !seen.script;
        hash = argument_hash_add(hash, cursor.argument, seen.kind, seen.content, inputs->job_id);
    }
    return hash;
}

void inputs_look_last(struct inputs *inputs)
{
    if (inputs->cwd_fd >= 0 && inputs->root_fd >= 0)
        inputs->hash = hash_arguments(inputs);
    close_if_open(inputs->cwd_fd);
    close_if_open(inputs->root_fd);
}
