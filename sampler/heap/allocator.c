#include "sampler/heap/allocator.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sampler/heap/link_maps.h"
#include "sampler/preload/dynamic.h"

#define NAME_BYTES 40

/* From the linker. */
extern HIDDEN const char __ehdr_start[];
extern HIDDEN const char __etext[];

struct definition {
    void *function;
    const struct link_map *file;
};

struct allocator allocator;

static _Atomic bool prepared;
static bool hidden;
static enum heap_obstacle reason;
static struct address_range allocator_code;

/* No pointers, which would need relocating. */
#define SPELL(name) #name,
static const char names[ALLOCATOR_FUNCTION_COUNT][NAME_BYTES] = {ALLOCATOR_FUNCTIONS(SPELL)};
#undef SPELL

/* glibc's libc_malloc_debug.so has no default versions. */
static void *find_in(const struct link_map *file, const char *name)
{
    struct dynamic dynamic = dynamic_read(file);
    void *function = dynamic_find_function(&dynamic, name);

    dynamic.wants_superseded = true;
    return function ?: dynamic_find_function(&dynamic, name);
}

static struct definition find_from(const struct link_map *file, const char *name)
{
    struct definition found = {NULL, file};

    while (found.file && !(found.function = find_in(found.file, name)))
        found.file = found.file->l_next;
    return found;
}

static void *reallocate_array(void *block, size_t count, size_t size)
{
    size_t bytes;

    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(block, bytes);
    errno = ENOMEM;
    return NULL;
}

static void *do_nothing(void)
{
    return NULL;
}

/* For a weak reference that was bound to us, and would have been bound to nothing. */
static void *stand_in_for(enum allocator_function function)
{
    if (function == FUNCTION_reallocarray)
        return reallocate_array;
    if (function == FUNCTION_free_sized || function == FUNCTION_free_aligned_sized)
        return free;
    return do_nothing;
}

/* A C program has no operator new, and a plug-in that it loads must get the one that it brings. The
 * loader passes over a symbol whose value is 0, and layout.ld makes ours writable. */
static void withdraw(const struct link_map *own, const char *name)
{
    struct dynamic dynamic = dynamic_read(own);
    Elf64_Sym *symbol = (Elf64_Sym *)dynamic_find_symbol(&dynamic, name);

    if (symbol)
        symbol->st_value = 0;
}

/* A sanitizer's reports would have our frames, and its leak check would find our pointers. */
static void look_for_obstacle(const struct link_map *own, const struct link_map *allocator_file)
{
    const struct link_map *first = find_from(link_maps_first(), "malloc").file;

    if (find_in(first, "__sanitizer_get_allocated_size")
        || find_in(allocator_file, "__sanitizer_get_allocated_size")) {
        hidden = true;
        reason = HEAP_SANITIZER;
    } else if (first != own) {
        hidden = true;
        reason = HEAP_OWN_ALLOCATOR;
    }
}

/* Before any thread is made and any library is opened, since both allocate. */
static void prepare(const struct link_map *own)
{
    struct definition base = find_from(own->l_next, "malloc");

    look_for_obstacle(own, base.file);
    if (!find_in(base.file, "gnu_get_libc_version"))
        allocator_code = link_map_code(base.file, base.function);
    for (enum allocator_function i = 0; i < ALLOCATOR_FUNCTION_COUNT; i++) {
        struct definition next = find_from(own->l_next, names[i]);

        allocator.next[i] = next.function ?: stand_in_for(i);
        if (!next.function)
            withdraw(own, names[i]);
        else if (!hidden && (i < FIRST_OPERATOR || find_in(next.file, "malloc")))
            allocator.watched[i] = next.function;
    }
    prepared = true;
}

/* Another library's IFUNC resolver may call before ours has been relocated. */
void *allocator_find(enum allocator_function function)
{
    const struct link_map *own = link_maps_own();

    if (!own)
        return do_nothing;
    if (!link_maps_are_ready())
        return find_from(own->l_next, names[function]).function ?: (void *)do_nothing;
    if (!prepared)
        prepare(own);
    return allocator.next[function];
}

bool allocator_is_visible(enum heap_obstacle *obstacle)
{
    allocator_find(FUNCTION_malloc);
    *obstacle = reason;
    return prepared && !hidden;
}

void allocator_stand_aside(void)
{
    for (enum allocator_function i = 0; i < ALLOCATOR_FUNCTION_COUNT; i++)
        allocator.watched[i] = NULL;
}

bool allocator_has_code_at(const void *address)
{
    return address_range_holds(allocator_code, (uintptr_t)address);
}

struct address_range allocator_own_code(void)
{
    return (struct address_range){(uintptr_t)__ehdr_start, (uintptr_t)__etext};
}
