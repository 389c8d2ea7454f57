#include "sampler/collector/symbols/loaded_copy.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/files.h"
#include "common/base/limits.h"
#include "common/inject/process_info.h"

#define PAGE_BYTES 4096UL
#define PROGRAM_HEADERS_MAX 64
#define DYNAMIC_ENTRIES_MAX 1024
#define COPIED_BYTES_MAX (64 * MIB)

struct copying {
    int memory_fd;
    int fd;
    uint64_t bias;
    uint64_t file_size;
    uint64_t copied_bytes;
    Elf64_Ehdr elf;
    Elf64_Phdr segments[PROGRAM_HEADERS_MAX];
};

static bool read_memory(const struct copying *copy, uint64_t address, void *to, size_t size)
{
    return pread(copy->memory_fd, to, size, (off_t)address) == (ssize_t)size;
}

static bool write_copy(const struct copying *copy, uint64_t offset, const void *from, size_t size)
{
    return offset <= copy->file_size && size <= copy->file_size - offset
           && pwrite(copy->fd, from, size, (off_t)offset) == (ssize_t)size;
}

static bool read_headers(struct copying *copy, uint64_t head_at)
{
    if (!read_memory(copy, head_at, &copy->elf, sizeof copy->elf)
        || memcmp(copy->elf.e_ident, ELFMAG, SELFMAG) != 0
        || copy->elf.e_phnum > PROGRAM_HEADERS_MAX
        || !read_memory(copy, head_at + copy->elf.e_phoff, copy->segments,
                        copy->elf.e_phnum * sizeof *copy->segments))
        return false;
    for (size_t i = copy->elf.e_phnum; i-- > 0;) {
        const Elf64_Phdr *segment = &copy->segments[i];

        if (segment->p_type == PT_LOAD) {
            copy->bias = head_at - (segment->p_vaddr & -PAGE_BYTES);
            copy->file_size = greater(copy->file_size, segment->p_offset + segment->p_filesz);
        }
    }
    return copy->file_size <= process_file_size_limit();
}

/* Code by itself, and variables, tell no names. */
static bool holds_tables(const struct copying *copy, const Elf64_Phdr *load)
{
    for (size_t i = 0; i < copy->elf.e_phnum; i++) {
        if (copy->segments[i].p_type == PT_GNU_EH_FRAME
            && copy->segments[i].p_vaddr - load->p_vaddr < load->p_filesz)
            return true;
    }
    return load->p_offset == 0 || load->p_flags == PF_R;
}

static bool copy_segment(struct copying *copy, const Elf64_Phdr *segment)
{
    char block[64 * KIB];

    if (segment->p_filesz > COPIED_BYTES_MAX - copy->copied_bytes)
        return false;
    copy->copied_bytes += segment->p_filesz;
    for (uint64_t at = 0; at < segment->p_filesz; at += sizeof block) {
        size_t size = lesser(segment->p_filesz - at, sizeof block);

        if (!read_memory(copy, copy->bias + segment->p_vaddr + at, block, size)
            || !write_copy(copy, segment->p_offset + at, block, size))
            return false;
    }
    return true;
}

/* The loader has added the bias to the tables' addresses. */
static bool copy_dynamic_section(const struct copying *copy, const Elf64_Phdr *segment)
{
    Elf64_Dyn entries[DYNAMIC_ENTRIES_MAX];
    size_t size = lesser(segment->p_filesz, sizeof entries);

    if (!read_memory(copy, copy->bias + segment->p_vaddr, entries, size))
        return false;
    for (Elf64_Dyn *entry = entries; entry < entries + size / sizeof *entries; entry++) {
        bool is_table = entry->d_tag == DT_SYMTAB || entry->d_tag == DT_STRTAB
                        || entry->d_tag == DT_HASH || entry->d_tag == DT_GNU_HASH;

        if (is_table && entry->d_un.d_ptr >= copy->bias)
            entry->d_un.d_ptr -= copy->bias;
    }
    return write_copy(copy, segment->p_offset, entries, size);
}

static bool copy_tables(struct copying *copy)
{
    bool whole = ftruncate(copy->fd, (off_t)copy->file_size) == 0;

    for (size_t i = 0; whole && i < copy->elf.e_phnum; i++) {
        const Elf64_Phdr *segment = &copy->segments[i];

        if (segment->p_type == PT_LOAD && holds_tables(copy, segment))
            whole = copy_segment(copy, segment);
        else if (segment->p_type == PT_DYNAMIC)
            whole = copy_dynamic_section(copy, segment);
    }
    /* The table of sections is not loaded. */
    copy->elf.e_shoff = copy->elf.e_shnum = copy->elf.e_shstrndx = 0;
    return whole && write_copy(copy, 0, &copy->elf, sizeof copy->elf);
}

int loaded_copy_make(int process_fd, uint64_t head_at)
{
    struct copying copy = {.memory_fd = openat(process_fd, "mem", O_RDONLY | O_CLOEXEC),
                           .fd = memfd_create("copy", MFD_CLOEXEC)};
    bool whole = read_headers(&copy, head_at) && copy_tables(&copy);

    close_if_open(copy.memory_fd);
    if (whole)
        return copy.fd;
    close_if_open(copy.fd);
    return -1;
}
