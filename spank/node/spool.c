#include "spank/node/spool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/site/spool_names.h"

#define DROPPED_LIST_BYTES_MAX (64 * KIB)
#define DRAFT_AGE_S_MAX 3600

int spool_open(struct spool *spool, const struct node *node, struct error *err)
{
    *spool = (struct spool){.fd = node_open_folder(node->spool_dir, 0700, err),
                            .path = node->spool_dir,
                            .max_bytes = node->config->spool_max_mib * MIB};
    return spool->fd < 0 ? -1 : 0;
}

void spool_close(struct spool *spool)
{
    close_if_open(spool->fd);
    vector_release(&spool->entries);
    *spool = (struct spool){.fd = -1};
}

static int compare_ages(const void *left_entry, const void *right_entry)
{
    const struct spool_entry *left = left_entry;
    const struct spool_entry *right = right_entry;

    if (left->written_ns != right->written_ns)
        return left->written_ns < right->written_ns ? -1 : 1;
    return strcmp(left->name, right->name);
}

static void list_file(struct spool *spool, const char *name)
{
    const char *suffix = strrchr(name, '.');
    struct spool_entry entry;
    struct stat status;

    if (!suffix || fstatat(spool->fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0
        || !S_ISREG(status.st_mode))
        return;
    /* Its writer was killed. */
    if (text_starts_with(name, ".draft.") && time(NULL) - status.st_mtime > DRAFT_AGE_S_MAX)
        unlinkat(spool->fd, name, 0);
    entry = (struct spool_entry){.size = (uint64_t)status.st_size,
                                 .written_ns = (int64_t)timespec_ns(status.st_mtim),
                                 .rejected = strcmp(suffix, SPOOL_REJECTED) == 0};
    snprintf(entry.name, sizeof entry.name, "%s", name);
    if (entry.rejected || strcmp(suffix, SPOOL_WAITING) == 0)
        vector_push(&spool->entries, entry);
}

int spool_list(struct spool *spool, struct error *err)
{
    DIR *folder = opendir(spool->path);
    const struct dirent *file;

    if (!folder)
        return error_set(err, "cannot read the spool %s (%s)", spool->path, strerror(errno));
    spool->entries.count = 0;
    while ((file = readdir(folder)))
        list_file(spool, file->d_name);
    closedir(folder);
    vector_sort(&spool->entries, compare_ages);
    return 0;
}

size_t spool_count_waiting(struct spool *spool)
{
    size_t waiting = 0;

    spool_list(spool, NULL);
    for (size_t i = 0; i < spool->entries.count; i++)
        waiting += !spool->entries.items[i].rejected;
    return waiting;
}

void spool_job_prefix(const Upload *upload, char prefix[NAME_MAX])
{
    snprintf(prefix, NAME_MAX, "%u.%u.%u.", upload->job_id, upload->restart_count, upload->uid);
}

void spool_remove(const struct spool *spool, const struct spool_entry *entry)
{
    unlinkat(spool->fd, entry->name, 0);
}

void spool_set_aside(const struct spool *spool, const struct spool_entry *entry)
{
    char name[NAME_MAX + 1];

    snprintf(name, sizeof name, "%.*s" SPOOL_REJECTED,
             (int)(strlen(entry->name) - strlen(SPOOL_WAITING)), entry->name);
    renameat(spool->fd, entry->name, spool->fd, name);
}

/* Returns the size of what is left. */
static uint64_t remove_outdated(struct spool *spool, const char *step_prefix, const char *newest)
{
    uint64_t total = 0;

    for (size_t i = 0; i < spool->entries.count; i++) {
        struct spool_entry *entry = &spool->entries.items[i];

        if (text_starts_with(entry->name, step_prefix) && strcmp(entry->name, newest) != 0) {
            spool_remove(spool, entry);
            entry->size = 0;
        }
        total += entry->size;
    }
    return total;
}

static void note_dropped(const struct spool *spool, const char *name)
{
    int fd = openat(spool->fd, SPOOL_DROPPED_LIST,
                    O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);

    syslog(LOG_WARNING, "the spool is full: dropped %s/%s", spool->path, name);
    if (fd >= 0 && lseek(fd, 0, SEEK_END) < (off_t)DROPPED_LIST_BYTES_MAX)
        dprintf(fd, "%s\n", name);
    close_if_open(fd);
}

void spool_tell_dropped(const struct spool *spool, FILE *out)
{
    int fd = openat(spool->fd, SPOOL_DROPPED_LIST, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    struct buffer names = {0};

    if (fd >= 0 && unlinkat(spool->fd, SPOOL_DROPPED_LIST, 0) == 0
        && buffer_read_fd(&names, fd, 2 * DROPPED_LIST_BYTES_MAX) == 0 && names.size > 0)
        fprintf(out, "siteprof: the spool %s was full, and dropped these%s:\n%s", spool->path,
                names.size < DROPPED_LIST_BYTES_MAX ? "" : " and more", names.data);
    close_if_open(fd);
    buffer_release(&names);
}

/* What was set aside goes first, then the oldest, and never the newest. */
static void keep_within_size(struct spool *spool, uint64_t total, const char *newest,
                             struct error *notice)
{
    size_t dropped = 0;

    for (size_t i = 0; i < 2 * spool->entries.count && total > spool->max_bytes; i++) {
        const struct spool_entry *entry = &spool->entries.items[i % spool->entries.count];

        if (entry->size == 0 || entry->rejected != (i < spool->entries.count)
            || strcmp(entry->name, newest) == 0)
            continue;
        note_dropped(spool, entry->name);
        spool_remove(spool, entry);
        total -= entry->size;
        dropped++;
    }
    if (dropped > 0)
        error_set(notice, "the spool %s is full: its %zu oldest dropped", spool->path, dropped);
}

int spool_add(struct spool *spool, const Upload *upload, const struct buffer *encoded,
              struct error *notice, struct error *err)
{
    char job_prefix[NAME_MAX];
    char step_prefix[NAME_MAX / 2];
    char name[NAME_MAX];

    spool_job_prefix(upload, job_prefix);
    snprintf(step_prefix, sizeof step_prefix, "%.40s%u.%" PRIu64 ".", job_prefix, upload->step_id,
             upload->start_us);
    snprintf(name, sizeof name, "%s%" PRIu64 SPOOL_WAITING, step_prefix, upload->sequence);
    if (write_file_durably(spool->fd, name, encoded, 0600) < 0)
        return error_set(err, "cannot write in the spool %s (%s)", spool->path, strerror(errno));
    if (spool_list(spool, NULL) == 0)
        keep_within_size(spool, remove_outdated(spool, step_prefix, name), name, notice);
    return 0;
}
