#include "sampler/collector/symbols/lazy_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "sampler/collector/symbols/build_id.h"

#define PAGE_BYTES (4 * KIB)
#define PART_BYTES_MAX (1024 * MIB)

struct lazy_part {
    struct lazy_part *next;
    const struct lazy_file *file;
    uint64_t offset;
    size_t size;
    char *bytes; /* memory that is not touched costs nothing */
    bool is_read[];
};

struct lazy_file {
    int fd;
    struct stat status;
    struct build_id build_id;
    struct lazy_part *parts;
    uint64_t *cpu_ns; /* or NULL */
};

struct lazy_file *lazy_file_open(int fd)
{
    struct lazy_file *file = calloc(1, sizeof *file);

    if (!file)
        return NULL;
    file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (file->fd < 0 || fstat(file->fd, &file->status) < 0) {
        lazy_file_destroy(file);
        return NULL;
    }
    file->build_id = build_id_of(fd);
    return file;
}

void lazy_file_destroy(struct lazy_file *file)
{
    if (!file)
        return;
    while (file->parts) {
        struct lazy_part *part = file->parts;

        file->parts = part->next;
        free(part->bytes);
        free(part);
    }
    close_if_open(file->fd);
    free(file);
}

int lazy_file_fd(const struct lazy_file *file)
{
    struct stat now;

    if (file->fd < 0 || fstat(file->fd, &now) < 0 || now.st_size != file->status.st_size)
        return -1;
    if (timespec_ns(now.st_mtim) == timespec_ns(file->status.st_mtim))
        return file->fd;
    if (file->build_id.size == 0)
        return -1;
    return file_has_build_id(file->fd, file->build_id.bytes, file->build_id.size) ? file->fd : -1;
}

void lazy_file_charge_to(struct lazy_file *file, uint64_t *cpu_ns)
{
    file->cpu_ns = cpu_ns;
}

bool lazy_file_is_deleted(const struct lazy_file *file)
{
    struct stat now;

    return file->fd >= 0 && fstat(file->fd, &now) == 0 && now.st_nlink == 0;
}

void lazy_file_let_go(struct lazy_file *file)
{
    file->cpu_ns = NULL;
    for (struct lazy_part *part = file->parts; part; part = part->next)
        lazy_part_bytes(part, 0, part->size);
    close_if_open(file->fd);
    file->fd = -1;
}

struct lazy_part *lazy_file_part(struct lazy_file *file, uint64_t offset, uint64_t size)
{
    uint64_t file_size = (uint64_t)file->status.st_size;
    struct lazy_part *part;

    if (size == 0 || size > PART_BYTES_MAX || offset > file_size || size > file_size - offset)
        return NULL;
    part = calloc(1, sizeof *part + size / PAGE_BYTES + 1);
    if (!part)
        return NULL;
    *part = (struct lazy_part){file->parts, file, offset, size, malloc(size)};
    if (!part->bytes) {
        free(part);
        return NULL;
    }
    file->parts = part;
    return part;
}

size_t lazy_part_size(const struct lazy_part *part)
{
    return part ? part->size : 0;
}

static bool holds(const struct lazy_part *part, uint64_t offset, uint64_t size)
{
    return part && offset <= part->size && size <= part->size - offset;
}

/* The check comes last, so that it covers the reading. */
static bool read_file(const struct lazy_part *part, uint64_t offset, void *to, size_t size)
{
    const struct lazy_file *file = part->file;
    uint64_t before_ns = file->cpu_ns ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    bool was_read = pread(file->fd, to, size, (off_t)(part->offset + offset)) == (ssize_t)size
                    && lazy_file_fd(file) >= 0;

    if (file->cpu_ns)
        *file->cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    return was_read;
}

static bool read_pages(struct lazy_part *part, size_t first, size_t end)
{
    size_t offset = first * PAGE_BYTES;

    if (!read_file(part, offset, part->bytes + offset,
                   lesser(end * PAGE_BYTES, part->size) - offset))
        return false;
    memset(&part->is_read[first], true, end - first);
    return true;
}

const void *lazy_part_bytes(struct lazy_part *part, uint64_t offset, uint64_t size)
{
    size_t end_page = size ? (offset + size - 1) / PAGE_BYTES + 1 : 0;

    if (!holds(part, offset, size))
        return NULL;
    for (size_t page = offset / PAGE_BYTES; page < end_page; page++) {
        size_t end = page;

        while (end < end_page && !part->is_read[end])
            end++;
        if (end > page && !read_pages(part, page, end))
            return NULL;
    }
    return part->bytes + offset;
}

const char *lazy_part_text(struct lazy_part *part, uint64_t offset)
{
    for (uint64_t at = offset; at < lazy_part_size(part);) {
        size_t length = lesser(PAGE_BYTES - at % PAGE_BYTES, part->size - at);
        const char *piece = lazy_part_bytes(part, at, length);

        if (!piece)
            return NULL;
        if (memchr(piece, '\0', length))
            return part->bytes + offset;
        at += length;
    }
    return NULL;
}

bool lazy_part_copy(const struct lazy_part *part, uint64_t offset, void *to, size_t size)
{
    if (!holds(part, offset, size))
        return false;
    if (size == 0)
        return true;
    if (memchr(&part->is_read[offset / PAGE_BYTES], false,
               (offset + size - 1) / PAGE_BYTES - offset / PAGE_BYTES + 1))
        return read_file(part, offset, to, size);
    memcpy(to, part->bytes + offset, size);
    return true;
}
