#include "sampler/collector/outside/remote.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"
#include "common/base/vector.h"
#include "sampler/collector/core/procfs.h"
#include "sampler/unwind/notes.h"
#include "sampler/unwind/stamp.h"

#define PAGE_BYTES 4096UL
#define CACHED_PAGES 16
#define PROGRAM_HEADERS_MAX 64
#define REFRESH_GAP_NS_LEAST (10 * NS_PER_MS)
#define REFRESH_GAP_NS_MAX (2 * NS_PER_S)

typedef VECTOR(struct image) image_list;

struct remote {
    struct symbolizer *symbolizer;
    const struct loader *loader;
    pid_t pid; /* 0 once we have left it */
    image_list images;
    VECTOR(struct address_range) generated;
    uint64_t generation;
    uint64_t refreshed_ns;
    uint64_t refresh_gap_ns;
    bool stale; /* in this visit, an address was in no file that we know of */
};

/* Only one process is visited at a time, so all share one cache. */
static uint64_t visit = 1;
static struct cached_page {
    uint64_t visit;
    uintptr_t address;
    uint8_t bytes[PAGE_BYTES];
} pages[CACHED_PAGES];

static bool read_directly(const struct remote *remote, uintptr_t address, void *to, size_t size)
{
    struct iovec here = {to, size};
    struct iovec there = {(void *)address, size};

    return remote->pid && process_vm_readv(remote->pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool remote_read(struct remote *remote, uintptr_t address, void *to, size_t size)
{
    while (size > 0) {
        struct cached_page *page = &pages[address / PAGE_BYTES % CACHED_PAGES];
        size_t offset = address % PAGE_BYTES;
        size_t part = size < PAGE_BYTES - offset ? size : PAGE_BYTES - offset;

        if (page->visit != visit || page->address != address - offset) {
            page->address = address - offset;
            page->visit = read_directly(remote, page->address, page->bytes, PAGE_BYTES) ? visit : 0;
        }
        if (page->visit != visit)
            return false;
        to = mempcpy(to, page->bytes + offset, part);
        address += part;
        size -= part;
    }
    return true;
}

int remote_open_image(const struct remote *remote, const struct image *image)
{
    int fd = image->held && image->held->fd >= 0
                 ? fcntl(image->held->fd, F_DUPFD_CLOEXEC, 0)
                 : process_file_open(remote->loader->process_fd, image->path);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == image->inode)
        return fd;
    close_if_open(fd);
    return -1;
}

/* `distance` is from the file's first page, as it is loaded. */
static bool read_loaded_bytes(int fd, uint64_t distance, void *to, size_t size)
{
    Elf64_Phdr headers[PROGRAM_HEADERS_MAX];
    uint64_t address = distance;
    bool is_first = true;
    Elf64_Ehdr elf;

    if (pread(fd, &elf, sizeof elf, 0) != sizeof elf || elf.e_phnum > PROGRAM_HEADERS_MAX
        || pread(fd, headers, sizeof headers, (off_t)elf.e_phoff)
               < (ssize_t)(elf.e_phnum * sizeof *headers))
        return false;
    for (const Elf64_Phdr *load = headers; load < headers + elf.e_phnum; load++) {
        if (load->p_type != PT_LOAD)
            continue;
        address += is_first ? load->p_vaddr & -PAGE_BYTES : 0;
        is_first = false;
        if (address - load->p_vaddr < load->p_filesz)
            return pread(fd, to, size, (off_t)(load->p_offset + address - load->p_vaddr))
                   == (ssize_t)size;
    }
    return false;
}

bool remote_read_image(struct remote *remote, const struct image *image, uintptr_t address,
                       void *to, size_t size)
{
    bool was_read;
    int fd;

    if (size < PAGE_BYTES ? remote_read(remote, address, to, size)
                          : read_directly(remote, address, to, size))
        return true;
    fd = remote_open_image(remote, image);
    was_read = fd >= 0 && read_loaded_bytes(fd, address - image->header, to, size);
    close_if_open(fd);
    return was_read;
}

static void release_images(struct remote *remote)
{
    for (size_t i = 0; i < remote->images.count; i++) {
        held_files_let_go(&remote->symbolizer->held_files, remote->images.items[i].held);
        free(remote->images.items[i].path);
    }
    vector_release(&remote->images);
}

static bool is_of_file(const struct mapping *mapping)
{
    return mapping->path[0] == '/' || strcmp(mapping->path, "[vdso]") == 0;
}

static void add_image(struct remote *remote, image_list *images, const struct mapping *code,
                      uintptr_t header)
{
    struct image image = {
        .start = code->start, .end = code->end, .header = header, .inode = code->inode};

    image.path = strdup(code->path[0] == '/' ? code->path : "linux-vdso.so.1");
    if (!image.path || vector_reserve(images, 1) < 0) {
        free(image.path);
        return;
    }
    if (code->path[0] == '/')
        image.held = held_files_take(&remote->symbolizer->held_files, remote->loader->process_fd,
                                     code->path, code->inode);
    images->items[images->count++] = image;
}

static void list_images(struct remote *remote, char *maps, image_list *images)
{
    struct mapping first = {0};
    struct mapping mapping;
    char *line;

    remote->generated.count = 0;
    while ((line = strsep(&maps, "\n"))) {
        if (!procfs_parse_mapping(line, &mapping))
            continue;
        if (!is_of_file(&mapping)) {
            if (mapping.executable)
                vector_push(&remote->generated, (struct address_range){mapping.start, mapping.end});
            continue;
        }
        if (mapping.offset == 0 && (mapping.inode != first.inode || mapping.start != first.end))
            first = mapping;
        if (mapping.executable && mapping.inode == first.inode)
            add_image(remote, images, &mapping, first.start);
    }
}

void remote_refresh(struct remote *remote)
{
    int fd = remote->pid ? openat(remote->loader->process_fd, "maps", O_RDONLY | O_CLOEXEC) : -1;
    struct buffer maps = {0};
    image_list images = {0};

    remote->refreshed_ns = clock_ns(CLOCK_MONOTONIC);
    if (fd >= 0 && buffer_read_fd(&maps, fd, PROCFS_MAPS_BYTES_MAX) == 0 && maps.size > 0) {
        list_images(remote, maps.data, &images);
        release_images(remote);
        remote->images = images;
        remote->generation++;
    }
    close_if_open(fd);
    buffer_release(&maps);
}

struct remote *remote_create(struct symbolizer *symbolizer, pid_t pid, const struct loader *loader)
{
    struct remote *remote = calloc(1, sizeof *remote);

    if (remote) {
        *remote = (struct remote){.symbolizer = symbolizer, .loader = loader, .pid = pid};
        remote_refresh(remote);
    }
    return remote;
}

void remote_destroy(struct remote *remote)
{
    if (!remote)
        return;
    release_images(remote);
    vector_release(&remote->generated);
    free(remote);
}

void remote_leave(struct remote *remote)
{
    remote->pid = 0;
}

uint64_t remote_generation(const struct remote *remote)
{
    return remote->generation;
}

const char *remote_mpi_library(const struct remote *remote)
{
    const char *found = NULL;

    /* The core library has a shorter name than its bindings. */
    for (size_t i = 0; i < remote->images.count; i++) {
        const char *name = text_file_name(remote->images.items[i].path);

        if (name_is_mpi_library(name) && (!found || strlen(name) < strlen(text_file_name(found))))
            found = remote->images.items[i].path;
    }
    return found;
}

const char *remote_library(const struct remote *remote, bool (*wanted)(const char *name))
{
    for (size_t i = 0; i < remote->images.count; i++) {
        if (wanted(text_file_name(remote->images.items[i].path)))
            return remote->images.items[i].path;
    }
    return NULL;
}

const struct image *remote_library_image(struct remote *remote, bool (*wanted)(const char *name))
{
    const struct image *largest = NULL;

    for (size_t i = 0; i < remote->images.count; i++) {
        const struct image *image = &remote->images.items[i];

        if (wanted(text_file_name(image->path))
            && (!largest || image->end - image->start > largest->end - largest->start))
            largest = image;
    }
    return largest ? remote_find(remote, largest->start) : NULL;
}

void remote_begin_visit(struct remote *remote)
{
    visit++;
    remote->stale = false;
}

bool remote_is_stale(const struct remote *remote)
{
    return remote->stale;
}

/* Code that is in no file, such as a JIT compiler's, would have us read the list at every look. */
bool remote_catch_up(struct remote *remote)
{
    size_t count = remote->images.count;

    if (!remote->stale || clock_ns(CLOCK_MONOTONIC) - remote->refreshed_ns < remote->refresh_gap_ns)
        return false;
    remote_refresh(remote);
    if (remote->images.count != count)
        remote->refresh_gap_ns = 0;
    else if (remote->refresh_gap_ns < REFRESH_GAP_NS_MAX)
        remote->refresh_gap_ns += remote->refresh_gap_ns + REFRESH_GAP_NS_LEAST;
    return true;
}

static void read_build_id(struct remote *remote, struct image *image, const Elf64_Phdr *header,
                          struct module *module)
{
    uint8_t notes[512];
    size_t size = header->p_filesz < sizeof notes ? header->p_filesz : sizeof notes;
    struct reader id;

    if (module->build_id_size > 0
        || !remote_read_image(remote, image, image->bias + header->p_vaddr, notes, size))
        return;
    id = notes_find_build_id((struct reader){notes, notes + size, false});
    if (id.at)
        image->mark_at = image->bias + header->p_vaddr + (size_t)(id.at - notes);
    while (id.at && id.at < id.end && module->build_id_size < sizeof module->build_id)
        module->build_id[module->build_id_size++] = *id.at++;
}

static void examine(struct remote *remote, struct image *image)
{
    struct module module = {0};
    uint8_t head[STAMP_HEAD_BYTES];
    Elf64_Phdr headers[PROGRAM_HEADERS_MAX] = {0};
    Elf64_Ehdr elf;
    size_t first_load = 0;

    image->examined = true;
    /* A copy of some of a file's code, as V8 maps one, is not where that file's symbols say. */
    if (image->start - image->header > UINT32_MAX)
        return;
    if (!remote_read_image(remote, image, image->header, &elf, sizeof elf)
        || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_phnum == 0
        || elf.e_phnum > PROGRAM_HEADERS_MAX
        || !remote_read_image(remote, image, image->header + elf.e_phoff, headers,
                              elf.e_phnum * sizeof *headers))
        return;
    while (first_load + 1 < elf.e_phnum && headers[first_load].p_type != PT_LOAD)
        first_load++;
    image->bias = image->header - (headers[first_load].p_vaddr & -PAGE_BYTES);
    image->entry = image->bias + elf.e_entry;
    for (size_t i = 0; i < elf.e_phnum; i++) {
        if (headers[i].p_type == PT_NOTE)
            read_build_id(remote, image, &headers[i], &module);
        if (headers[i].p_type == PT_DYNAMIC)
            image->dynamic = image->bias + headers[i].p_vaddr;
        if (headers[i].p_type == PT_GNU_EH_FRAME)
            image->eh_frame_index = image->bias + headers[i].p_vaddr;
    }
    for (size_t i = 0; i < elf.e_phnum; i++) {
        uintptr_t start = image->bias + headers[i].p_vaddr;

        if (headers[i].p_type == PT_LOAD && image->eh_frame_index - start < headers[i].p_filesz)
            image->eh_frame_end = start + headers[i].p_filesz;
    }
    if (remote_read_image(remote, image, image->header, head, sizeof head)) {
        module.head_at = image->header;
        module.head_hash = stamp_hash_of_head(head);
    }
    if (!image->mark_at)
        image->mark_at = image->eh_frame_index ? image->eh_frame_index : image->start;
    if (strcmp(image->path, remote->loader->executable) != 0)
        snprintf(module.path, sizeof module.path, "%s", image->path);
    if (remote_read_image(remote, image, image->mark_at, image->mark, sizeof image->mark))
        image->module = symbolizer_module(remote->symbolizer, &module, remote->loader);
    image->checked_in_visit = visit;
}

/* Where nothing can be read, nothing else has taken the file's place. */
static bool is_unchanged(struct remote *remote, struct image *image)
{
    uint8_t mark[sizeof image->mark];

    if (image->checked_in_visit != visit
        && (!read_directly(remote, image->mark_at, mark, sizeof mark)
            || memcmp(mark, image->mark, sizeof mark) == 0))
        image->checked_in_visit = visit;
    return image->checked_in_visit == visit;
}

static int compare_with_image(const void *address, const void *member)
{
    const struct image *image = member;

    if (*(const uintptr_t *)address < image->start)
        return -1;
    return *(const uintptr_t *)address >= image->end;
}

const struct image *remote_known_image(const struct remote *remote, uintptr_t address)
{
    if (remote->images.count == 0)
        return NULL;
    return bsearch(&address, remote->images.items, remote->images.count, sizeof(struct image),
                   compare_with_image);
}

bool remote_has_generated_code(const struct remote *remote, uintptr_t address)
{
    for (size_t i = 0; i < remote->generated.count; i++) {
        if (address >= remote->generated.items[i].start && address < remote->generated.items[i].end)
            return true;
    }
    return false;
}

const struct image *remote_find(struct remote *remote, uintptr_t address)
{
    struct image *image = (struct image *)remote_known_image(remote, address);

    if (image && !image->examined)
        examine(remote, image);
    if (image && image->module && is_unchanged(remote, image))
        return image;
    remote->stale = true;
    return NULL;
}
