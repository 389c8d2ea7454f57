/* mmap and its kin, for the memory that a program maps itself. */
#include <stdarg.h>
#include <sys/mman.h>

#include "sampler/heap/tracker.h"

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

/* References are bound to a version that is not the default one, but dlsym passes it over. Open MPI
 * and UCX patch the code that dlsym gives them, to hear of every page that leaves the process. If
 * that were ours they would miss glibc's own calls, and send stale data. */
#define EXPORT_PAST_DLSYM(name)                                                                    \
    EXPORT __typeof__(name) versioned_##name;                                                      \
    __asm__(".symver versioned_" #name ", " #name "@GLIBC_2.2.5")

EXPORT_PAST_DLSYM(mmap);
EXPORT_PAST_DLSYM(mmap64);
EXPORT_PAST_DLSYM(mremap);
EXPORT_PAST_DLSYM(munmap);

static struct address_range pages_of(const void *start, size_t size)
{
    return (struct address_range){(uintptr_t)start,
                                  ((uintptr_t)start + size + SEGMENT_PAGE - 1) & -SEGMENT_PAGE};
}

/* What an allocator maps is counted as it hands it out. glibc's own calls never come here. */
static bool is_allocators(const void *caller)
{
    return heap_thread.in_allocator || allocator_has_code_at(caller);
}

/* The rest is a file's, or only reserves addresses. */
static bool is_memory(int access, int flags)
{
    return (flags & MAP_ANONYMOUS) && (access & PROT_WRITE) && !(flags & MAP_NORESERVE);
}

static void *note_mapped(void *start, size_t size, int access, int flags, const void *caller)
{
    if (start == MAP_FAILED)
        return start;
    if (is_memory(access, flags) && !is_allocators(caller))
        tracker_note_mapping(pages_of(start, size));
    else if (flags & MAP_FIXED)
        tracker_drop_mappings(pages_of(start, size), ANY_BIRTH);
    return start;
}

#define DEFINE_MAPPING(name)                                                                       \
    void *versioned_##name(void *place, size_t size, int access, int flags, int fd, off_t offset)  \
    {                                                                                              \
        __typeof__(name) *watched = WATCHED(name);                                                 \
                                                                                                   \
        if (!watched)                                                                              \
            return NEXT(name)(place, size, access, flags, fd, offset);                             \
        return note_mapped(watched(place, size, access, flags, fd, offset), size, access, flags,   \
                           __builtin_return_address(0));                                           \
    }

DEFINE_MAPPING(mmap)
DEFINE_MAPPING(mmap64)

int versioned_munmap(void *start, size_t size)
{
    __typeof__(munmap) *watched = WATCHED(munmap);
    uint64_t latest_birth = tracker_latest_birth();
    int result;

    if (!watched)
        return NEXT(munmap)(start, size);
    result = watched(start, size);
    if (result == 0)
        tracker_drop_mappings(pages_of(start, size), latest_birth);
    return result;
}

static void *remap(void *old, size_t old_size, size_t size, int flags, void *place)
{
    uint64_t latest_birth = tracker_latest_birth();
    bool is_known = old_size > 0 && tracker_has_mapping_at((uintptr_t)old);
    void *start = NEXT(mremap)(old, old_size, size, flags, place);

    if (start == MAP_FAILED)
        return start;
    if (old_size > 0 && !(flags & MREMAP_DONTUNMAP))
        tracker_drop_mappings(pages_of(old, old_size), latest_birth);
    if (is_known)
        tracker_note_mapping(pages_of(start, size));
    else if (flags & MREMAP_FIXED)
        tracker_drop_mappings(pages_of(start, size), ANY_BIRTH);
    return start;
}

void *versioned_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list arguments;
    void *place;

    va_start(arguments, flags);
    place = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    if (!WATCHED(mremap))
        return NEXT(mremap)(old, old_size, size, flags, place);
    return remap(old, old_size, size, flags, place);
}
