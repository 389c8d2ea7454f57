#include "sampler/counts/image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/base/bounds.h"
#include "sampler/preload/kernel.h"
#include "sampler/unwind/notes.h"
#include "sampler/unwind/stamp.h"

static bool map_file(struct file_image *image, const char *path)
{
    long fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {0};

    if (fd < 0)
        return false;
    if (RAW_SYSCALL(SYS_fstat, fd, &status) == 0 && status.st_size >= STAMP_HEAD_BYTES) {
        image->size = (size_t)status.st_size;
        image->bytes =
            kernel_address(RAW_SYSCALL(SYS_mmap, 0, image->size, PROT_READ, MAP_PRIVATE, fd, 0));
    }
    RAW_SYSCALL(SYS_close, fd);
    return image->bytes != NULL;
}

void image_close(struct file_image *image)
{
    if (image->bytes)
        RAW_SYSCALL(SYS_munmap, image->bytes, image->size);
    image->bytes = NULL;
}

void image_forget_pages(const struct file_image *image)
{
    RAW_SYSCALL(SYS_madvise, image->bytes, image->size, MADV_DONTNEED);
}

/* NULL if the file is too short for it. */
static const void *part_of(const struct file_image *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset ? image->bytes + offset : NULL;
}

/* The headers give the file's layout, and the notes its build id. */
static bool is_loaded_one(const struct file_image *image)
{
    const struct linked_file *file = &image->file;
    size_t size = file->header_count * sizeof *file->headers;
    const void *headers = part_of(image, ((const Elf64_Ehdr *)image->bytes)->e_phoff, size);

    if (!headers || memcmp(headers, file->headers, size) != 0)
        return false;
    for (size_t i = 0; i < file->header_count; i++) {
        const Elf64_Phdr *header = &file->headers[i];
        const void *content = part_of(image, header->p_offset, header->p_filesz);

        if (header->p_type == PT_LOAD && !content)
            return false;
        if (header->p_type == PT_NOTE && header->p_vaddr != 0 && content
            && memcmp(content, (const void *)(file->bias + header->p_vaddr), header->p_filesz) != 0)
            return false;
    }
    return true;
}

static bool map_loaded_file(struct file_image *image, const char *path)
{
    if (path && map_file(image, path) && is_loaded_one(image))
        return true;
    image_close(image);
    return false;
}

static struct symbol_list read_symbols(const struct file_image *image, const Elf64_Shdr *table,
                                       const Elf64_Shdr *strings)
{
    struct symbol_list list = {.symbols = part_of(image, table->sh_offset, table->sh_size),
                               .names = part_of(image, strings->sh_offset, strings->sh_size),
                               .names_size = strings->sh_size};

    if (list.symbols && list.names && list.names_size > 0 && !list.names[list.names_size - 1])
        list.count = table->sh_size / sizeof *list.symbols;
    return list;
}

static bool find_symbols(struct file_image *image)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image->bytes;
    const Elf64_Shdr *sections =
        part_of(image, header->e_shoff, header->e_shnum * sizeof *sections);
    struct symbol_list *exported = &image->lists[SYMBOLS_EXPORTED];
    const Elf64_Shdr *versions = NULL;

    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        const Elf64_Shdr *section = &sections[i];

        if (section->sh_type == SHT_GNU_versym)
            versions = section;
        if ((section->sh_type == SHT_DYNSYM || section->sh_type == SHT_SYMTAB)
            && section->sh_link < header->e_shnum)
            image->lists[section->sh_type == SHT_DYNSYM ? SYMBOLS_EXPORTED : SYMBOLS_ALL] =
                read_symbols(image, section, &sections[section->sh_link]);
    }
    if (versions)
        exported->versions =
            part_of(image, versions->sh_offset, exported->count * sizeof *exported->versions);
    return exported->count > 0;
}

static struct reader memory_around(const struct linked_file *file, uintptr_t address)
{
    for (size_t i = 0; i < file->header_count; i++) {
        const Elf64_Phdr *header = &file->headers[i];
        const uint8_t *start = (const uint8_t *)(file->bias + header->p_vaddr);

        if (header->p_type == PT_LOAD && (header->p_flags & PF_R)
            && address - (uintptr_t)start < header->p_filesz)
            return (struct reader){start, start + header->p_filesz, false};
    }
    return (struct reader){NULL, NULL, true};
}

static bool has_code_relocations(const Elf64_Dyn *entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_TEXTREL
            || (entry->d_tag == DT_FLAGS && (entry->d_un.d_val & DF_TEXTREL)))
            return true;
    }
    return false;
}

static void read_headers(struct file_image *image)
{
    const struct linked_file *file = &image->file;
    struct eh_frame *eh_frame = &image->eh_frame;

    image->extent.start = UINTPTR_MAX;
    for (size_t i = 0; i < file->header_count; i++) {
        const Elf64_Phdr *header = &file->headers[i];
        uintptr_t start = file->bias + header->p_vaddr;

        if (header->p_type == PT_LOAD) {
            image->extent.start = lesser(image->extent.start, start - header->p_offset);
            image->extent.end = greater(image->extent.end, start + header->p_memsz);
        } else if (header->p_type == PT_DYNAMIC) {
            image->relocates_code = has_code_relocations((const Elf64_Dyn *)start);
        } else if (header->p_type == PT_GNU_EH_FRAME && !memory_around(file, start).failed) {
            eh_frame->index.at = (const uint8_t *)start;
            eh_frame->index.end = eh_frame->index.at + header->p_filesz;
            eh_frame->entries = memory_around(file, eh_frame_start(eh_frame->index));
        }
    }
}

/* After `ld.so PROGRAM` the kernel knows only of the loader. */
static bool map_program(struct file_image *image)
{
    return map_loaded_file(image, "/proc/self/exe")
           || map_loaded_file(image, program_invocation_name);
}

bool image_open(struct file_image *image, const struct linked_file *file)
{
    *image = (struct file_image){.file = *file};
    if (!(file->path[0] ? map_loaded_file(image, file->path) : map_program(image)))
        return false;
    if (!find_symbols(image)) {
        image_close(image);
        return false;
    }
    read_headers(image);
    return true;
}

void image_describe(const struct file_image *image, struct module *module)
{
    const struct linked_file *file = &image->file;

    memset(module, 0, sizeof *module);
    memcpy(module->path, file->path, strnlen(file->path, sizeof module->path - 1));
    module->head_at = image->extent.start;
    module->head_hash = stamp_hash_of_head(image->bytes);
    for (size_t i = 0; i < file->header_count && module->build_id_size == 0; i++) {
        const Elf64_Phdr *header = &file->headers[i];
        const uint8_t *notes = part_of(image, header->p_offset, header->p_filesz);
        struct reader id;

        if (header->p_type != PT_NOTE || !notes)
            continue;
        id = notes_find_build_id((struct reader){notes, notes + header->p_filesz, false});
        for (; id.at < id.end && module->build_id_size < sizeof module->build_id; id.at++)
            module->build_id[module->build_id_size++] = *id.at;
    }
}

const char *image_function_name(const struct symbol_list *list, size_t index)
{
    const Elf64_Sym *symbol = &list->symbols[index];
    unsigned type = ELF64_ST_TYPE(symbol->st_info);

    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF
        || symbol->st_shndx >= SHN_LORESERVE || symbol->st_name >= list->names_size)
        return NULL;
    return list->names + symbol->st_name;
}

struct reader image_code_at(const struct file_image *image, uintptr_t address)
{
    for (size_t i = 0; i < image->file.header_count; i++) {
        const Elf64_Phdr *header = &image->file.headers[i];
        uintptr_t offset = address - image->file.bias - header->p_vaddr;

        if (image_is_code(header) && offset < header->p_filesz) {
            const uint8_t *start = image->bytes + header->p_offset;

            return (struct reader){start + offset, start + header->p_filesz, false};
        }
    }
    return (struct reader){NULL, NULL, true};
}
