#include "sampler/unwind/object.h"

#include <link.h>
#include <sys/auxv.h>

#include "sampler/unwind/memory.h"
#include "sampler/unwind/notes.h"
#include "sampler/unwind/resident.h"

/* Weak, or the linker would list the loader as a library that we need. */
#pragma weak _r_debug

#define LINK_MAPS_MAX 8192

/* From the linker. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

/* glibc's struct dl_find_object, which older headers lack. */
struct found_object {
    uint64_t flags;
    uintptr_t map_start;
    uintptr_t map_end;
    const struct link_map *map;
    uint64_t unused[8];
};

static struct program_headers main_program;
static object_finder *loaders_finder;

void object_init(object_finder *finder)
{
    loaders_finder = finder;
    main_program.first = (const Elf64_Phdr *)getauxval(AT_PHDR);
    main_program.count = getauxval(AT_PHNUM);
}

const struct link_map *object_own_map(void)
{
    const struct link_map *map = &_r_debug ? _r_debug.r_map : NULL;

    /* Preloaded libraries are at the front of the list, which never changes. */
    while (map && map->l_ld != _DYNAMIC)
        map = map->l_next;
    return map;
}

bool object_is_own_code(uintptr_t pc)
{
    return pc >= (uintptr_t)__ehdr_start && pc < (uintptr_t)__etext;
}

const char *object_own_path(void)
{
    const struct link_map *map = object_own_map();

    return map ? map->l_name : "";
}

static struct program_headers headers_of_image(uintptr_t image)
{
    struct program_headers none = {NULL, 0};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;

    if (image % MEMORY_PAGE != 0 || !resident_check(header, sizeof *header)
        || header->e_ident[EI_MAG0] != ELFMAG0 || header->e_ident[EI_MAG1] != ELFMAG1)
        return none;
    return (struct program_headers){(const Elf64_Phdr *)(image + header->e_phoff), header->e_phnum};
}

/* The loaded segment around `address`, if it has `permission`; else an empty reader. */
static struct reader segment_around(struct program_headers headers, uintptr_t bias,
                                    uintptr_t address, unsigned permission)
{
    for (size_t i = 0; i < headers.count; i++) {
        const Elf64_Phdr *header = &headers.first[i];
        const uint8_t *start = (const uint8_t *)(bias + header->p_vaddr);

        if (header->p_type == PT_LOAD && (header->p_flags & permission)
            && address - (uintptr_t)start < header->p_filesz)
            return (struct reader){start, start + header->p_filesz, false};
    }
    return (struct reader){NULL, NULL, true};
}

static struct reader content_of(struct program_headers headers, uintptr_t bias,
                                const Elf64_Phdr *header)
{
    struct reader segment = segment_around(headers, bias, bias + header->p_vaddr, PF_R);

    if (segment.failed)
        return segment;
    reader_skip(&segment, bias + header->p_vaddr - (uintptr_t)segment.at);
    return reader_split(&segment, header->p_filesz);
}

static void find_tables(struct program_headers headers, struct object *object)
{
    struct eh_frame *eh_frame = &object->eh_frame;

    for (size_t i = 0; i < headers.count; i++) {
        const Elf64_Phdr *header = &headers.first[i];
        struct reader content;

        if (header->p_type != PT_GNU_EH_FRAME && (header->p_type != PT_NOTE || object->build_id.at))
            continue;
        content = content_of(headers, object->bias, header);
        if (content.failed)
            continue;
        if (header->p_type == PT_GNU_EH_FRAME)
            eh_frame->index = content;
        else if (resident_check(content.at, header->p_filesz))
            object->build_id = notes_find_build_id(content);
    }
    if (eh_frame->index.at && resident_check(eh_frame->index.at, EH_FRAME_HEADER_BYTES_MAX))
        eh_frame->entries =
            segment_around(headers, object->bias, eh_frame_start(eh_frame->index), PF_R);
}

/* The program's headers are on its first page, unless a tool has moved them. */
static const void *head_of_program(void)
{
    uintptr_t page = (uintptr_t)main_program.first & -MEMORY_PAGE;

    return headers_of_image(page).first == main_program.first ? (const void *)page : NULL;
}

static struct stamp stamp_of_library(const struct object *object)
{
    if (object->build_id.end - object->build_id.at >= (ptrdiff_t)sizeof(uint64_t))
        return (struct stamp){object->build_id.at, sizeof(uint64_t)};
    return (struct stamp){object->head, STAMP_HEAD_BYTES};
}

static bool describe(const struct link_map *map, uintptr_t image, uintptr_t pc,
                     struct object *object)
{
    bool is_program = map == _r_debug.r_map;
    struct program_headers headers = is_program ? main_program : headers_of_image(image);
    struct reader code;

    if (!resident_check(headers.first, headers.count * sizeof *headers.first))
        return false;
    code = segment_around(headers, map->l_addr, pc, PF_X);
    if (code.failed)
        return false;
    *object = (struct object){.map = map,
                              .name = map->l_name,
                              .bias = map->l_addr,
                              .code_start = (uintptr_t)code.at,
                              .code_end = (uintptr_t)code.end,
                              .eh_frame.is_resident = resident_check,
                              .head = is_program ? head_of_program() : (const void *)image,
                              .headers = headers};
    find_tables(headers, object);
    if (!is_program)
        object->stamp = stamp_of_library(object);
    return true;
}

/* Before glibc 2.35: follow the list that the loader keeps for debuggers. Another thread may be
 * changing it, so each link is checked before it is read. */
static bool find_in_list(uintptr_t pc, struct object *object)
{
    const struct link_map *map = _r_debug.r_map;
    const struct link_map *nearest = NULL;
    struct memory memory = MEMORY_UNKNOWN;

    if (!map)
        return false;
    if (describe(map, 0, pc, object))
        return true;
    for (int i = 0; map && i < LINK_MAPS_MAX; i++, map = map->l_next) {
        if (_r_debug.r_state == RT_DELETE
            || !memory_is_readable(&memory, (uintptr_t)map, sizeof *map))
            return false;
        if (map->l_addr <= pc && (!nearest || map->l_addr > nearest->l_addr))
            nearest = map;
    }
    return nearest && describe(nearest, nearest->l_addr, pc, object);
}

bool object_find(uintptr_t pc, struct object *object)
{
    struct found_object found;

    if (!loaders_finder)
        return find_in_list(pc, object);
    return loaders_finder((void *)pc, (struct dl_find_object *)&found) == 0
           && describe(found.map, found.map_start, pc, object);
}
