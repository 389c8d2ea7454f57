/* The library must load wherever the sampler does. So these are its own, and hidden from the
 * program: glibc's memcpy has a version from 2.14, and before 2.34 the others are in libdl, which a
 * process may lack. One that uses CUDA has it. */
#include <dlfcn.h>
#include <string.h>

#include "sampler/preload/dynamic.h"

__asm__(".hidden memcpy, dlopen, dlsym, dladdr, dlerror");

struct search {
    const char *name;
    void *function;
};

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

static int search_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    struct search *search = argument;
    struct link_map map = {.l_addr = file->dlpi_addr};
    struct dynamic dynamic;

    (void)size;
    for (size_t i = 0; i < file->dlpi_phnum; i++) {
        if (file->dlpi_phdr[i].p_type == PT_DYNAMIC)
            map.l_ld = (Elf64_Dyn *)(file->dlpi_addr + file->dlpi_phdr[i].p_vaddr);
    }
    dynamic = dynamic_read(&map);
    search->function = dynamic_find_function(&dynamic, search->name);
    return search->function != NULL;
}

static void *find_function(const char *name)
{
    struct search search = {name, NULL};

    dl_iterate_phdr(search_file, &search);
    return search.function;
}

void *dlopen(const char *path, int flags)
{
    __typeof__(dlopen) *real = find_function("dlopen");

    return real ? real(path, flags) : NULL;
}

void *dlsym(void *restrict library, const char *restrict name)
{
    __typeof__(dlsym) *real = find_function("dlsym");

    return real ? real(library, name) : NULL;
}

int dladdr(const void *address, Dl_info *file)
{
    __typeof__(dladdr) *real = find_function("dladdr");

    return real ? real(address, file) : 0;
}

char *dlerror(void)
{
    __typeof__(dlerror) *real = find_function("dlerror");

    return real ? real() : NULL;
}
