#include "sampler/heap/link_maps.h"

#include <fcntl.h>
#include <string.h>

#include "sampler/arch/machine.h"

#pragma weak _r_debug

/* For dynamic.c. libc's is out of reach before relocation, and may be a sanitizer's. */
__attribute__((visibility("hidden"))) int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right) {
        left++;
        right++;
    }
    return (unsigned char)*left - (unsigned char)*right;
}

bool link_maps_are_ready(void)
{
    return &_r_debug != NULL;
}

static const Elf64_Dyn *find_dynamic_section(const Elf64_Phdr *headers, size_t count)
{
    uintptr_t bias = 0;

    for (size_t i = 0; headers && i < count; i++) {
        if (headers[i].p_type == PT_PHDR)
            bias = (uintptr_t)headers - headers[i].p_vaddr;
        if (headers[i].p_type == PT_DYNAMIC && headers[0].p_type == PT_PHDR)
            return (const Elf64_Dyn *)(bias + headers[i].p_vaddr);
    }
    return NULL;
}

static const Elf64_Dyn *find_program(void)
{
    long fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/auxv", O_RDONLY | O_CLOEXEC);
    const Elf64_Phdr *headers = NULL;
    Elf64_auxv_t entry = {0};
    size_t count = 0;

    if (fd < 0)
        return NULL;
    while (RAW_SYSCALL(SYS_read, fd, &entry, sizeof entry) == sizeof entry) {
        if (entry.a_type == AT_PHDR)
            headers = (const Elf64_Phdr *)entry.a_un.a_val;
        if (entry.a_type == AT_PHNUM)
            count = entry.a_un.a_val;
    }
    RAW_SYSCALL(SYS_close, fd);
    return find_dynamic_section(headers, count);
}

/* The second way is a debugger's. */
const struct link_map *link_maps_first(void)
{
    if (link_maps_are_ready() && _r_debug.r_map)
        return _r_debug.r_map;
    for (const Elf64_Dyn *entry = find_program(); entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_DEBUG && entry->d_un.d_ptr)
            return ((const struct r_debug *)entry->d_un.d_ptr)->r_map;
    }
    return NULL;
}

const struct link_map *link_maps_own(void)
{
    extern __attribute__((visibility("hidden"))) const Elf64_Dyn own_dynamic[] __asm__("_DYNAMIC");
    const struct link_map *map = link_maps_first();

    while (map && map->l_ld != own_dynamic)
        map = map->l_next;
    return map;
}

/* Linkers put a library's code between its start and its dynamic section. */
struct address_range link_map_code(const struct link_map *file, const void *function)
{
    struct address_range code = {file->l_addr, (uintptr_t)file->l_ld};

    return file->l_addr && address_range_holds(code, (uintptr_t)function)
               ? code
               : (struct address_range){0, 0};
}
