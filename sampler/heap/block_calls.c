/* malloc and its kin, and C++'s operators. Each goes on to the allocator with its arguments as they
 * came, and returns what that returned. */
#include <malloc.h>
#include <stdlib.h>

#include "sampler/heap/tracker.h"

/* A block that is resized in place is counted exactly from this size on. It then keeps its entry
 * until it has grown by this part. */
#define RESIZED_EXACT_BYTES (64 * KIB)
#define SLIGHT_PART 256

/* C23's, which older headers lack. */
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

/* One function of an allocator's may call another through us, and then only the outer call counts.
 * Returns whether this is such an inner one. */
static inline bool enter_allocator(void)
{
    bool is_inner = heap_thread.in_allocator;

    heap_thread.in_allocator = true;
    return is_inner;
}

/* What is still listed at a new block's address was freed out of our sight. */
__attribute__((noinline)) static void *drop_former(void *block)
{
    tracker_drop_block(block, ANY_BIRTH);
    return block;
}

static inline void *leave_allocator(void *block)
{
    heap_thread.in_allocator = false;
    return blocks_might_have(block) ? drop_former(block) : block;
}

static void *note_allocated(void *block, size_t size, bool is_inner)
{
    if (leave_allocator(block) && !is_inner)
        tracker_note_block(block, size);
    return block;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): parameters and arguments come in theirs */

/* In both of these the rare cases are apart, so that the usual one saves no register. */
#define DEFINE_ALLOCATING(name, parameters, arguments, size)                                       \
    __attribute__((noinline)) static void *name##_with_care parameters                             \
    {                                                                                              \
        __typeof__(name) *watched = WATCHED(name);                                                 \
        bool is_inner;                                                                             \
                                                                                                   \
        if (!watched)                                                                              \
            return NEXT(name) arguments;                                                           \
        is_inner = enter_allocator();                                                              \
        return note_allocated(watched arguments, size, is_inner);                                  \
    }                                                                                              \
                                                                                                   \
    EXPORT void *name parameters                                                                   \
    {                                                                                              \
        __typeof__(name) *watched = allocator.watched[FUNCTION_##name];                            \
                                                                                                   \
        if (__builtin_expect(!watched, false)) {                                                   \
            __typeof__(name) *next = allocator.next[FUNCTION_##name];                              \
                                                                                                   \
            return next ? next arguments : name##_with_care arguments;                             \
        }                                                                                          \
        if (!sampling_passes_over(&heap_thread.sampling, size))                                    \
            return name##_with_care arguments;                                                     \
        enter_allocator();                                                                         \
        return leave_allocator(watched arguments);                                                 \
    }

#define DEFINE_FREEING(name, parameters, arguments)                                                \
    __attribute__((noinline)) static void name##_with_care parameters                              \
    {                                                                                              \
        if (WATCHED(name))                                                                         \
            tracker_note_free(block);                                                              \
        NEXT(name) arguments;                                                                      \
    }                                                                                              \
                                                                                                   \
    EXPORT void name parameters                                                                    \
    {                                                                                              \
        __typeof__(name) *next = allocator.next[FUNCTION_##name];                                  \
                                                                                                   \
        if (__builtin_expect(!next, false) || blocks_might_have(block))                            \
            name##_with_care arguments;                                                            \
        else                                                                                       \
            next arguments;                                                                        \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ALLOCATING(malloc, (size_t size), (size), size)
DEFINE_ALLOCATING(calloc, (size_t count, size_t size), (count, size), (count * size))
DEFINE_ALLOCATING(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATING(memalign, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATING(valloc, (size_t size), (size), size)
DEFINE_ALLOCATING(pvalloc, (size_t size), (size), size)

DEFINE_FREEING(free, (void *block), (block))
DEFINE_FREEING(free_sized, (void *block, size_t size), (block, size))
DEFINE_FREEING(free_aligned_sized, (void *block, size_t alignment, size_t size),
               (block, alignment, size))

/* An operator's further arguments are in registers, so one shape serves all. An exception passes
 * through, since there is nothing to undo. */
#define DEFINE_NEW(name)                                                                           \
    void *name(size_t size, uintptr_t second, uintptr_t third);                                    \
    DEFINE_ALLOCATING(name, (size_t size, uintptr_t second, uintptr_t third),                      \
                      (size, second, third), size)
#define DEFINE_DELETE(name)                                                                        \
    void name(void *block, uintptr_t second, uintptr_t third);                                     \
    DEFINE_FREEING(name, (void *block, uintptr_t second, uintptr_t third), (block, second, third))

NEW_OPERATORS(DEFINE_NEW)
DELETE_OPERATORS(DEFINE_DELETE)

EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
    __typeof__(posix_memalign) *watched = WATCHED(posix_memalign);
    bool is_inner;
    int error;

    if (!watched)
        return NEXT(posix_memalign)(result, alignment, size);
    is_inner = enter_allocator();
    error = watched(result, alignment, size);
    note_allocated(error == 0 ? *result : NULL, size, is_inner);
    return error;
}

/* Else an array that grows by one element at a time would count as allocated anew at each, and be
 * sampled ever more coarsely. Fails if it is left to chance after all. */
static bool note_in_place(void *block, size_t size)
{
    uint64_t known = blocks_exact_size(block);

    if (size >= known && size - known < known / SLIGHT_PART)
        return true;
    if (blocks_are_many())
        return false;
    tracker_note_exact_block(drop_former(block), size);
    return true;
}

struct resizing {
    uintptr_t old;
    uint64_t latest_birth;
    bool is_inner;
};

static struct resizing begin_resizing(const void *old)
{
    return (struct resizing){(uintptr_t)old, tracker_latest_birth(), enter_allocator()};
}

/* The block is the resizing caller's from now on. A size of 0 frees it, and a failure leaves it. */
static void *note_resized(struct resizing resizing, void *block, size_t size)
{
    const void *old = (const void *)resizing.old;

    if (block && block == old && size >= RESIZED_EXACT_BYTES && note_in_place(block, size)) {
        heap_thread.in_allocator = false;
        return block;
    }
    if (blocks_might_have(old) && (block || size == 0))
        tracker_drop_block(old, resizing.latest_birth);
    return note_allocated(block, size, resizing.is_inner);
}

EXPORT void *realloc(void *old, size_t size)
{
    __typeof__(realloc) *watched = WATCHED(realloc);
    struct resizing resizing;

    if (!watched)
        return NEXT(realloc)(old, size);
    resizing = begin_resizing(old);
    return note_resized(resizing, watched(old, size), size);
}

EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
    __typeof__(reallocarray) *watched = WATCHED(reallocarray);
    struct resizing resizing;
    size_t bytes;

    if (!watched || __builtin_mul_overflow(count, size, &bytes))
        return NEXT(reallocarray)(old, count, size);
    resizing = begin_resizing(old);
    return note_resized(resizing, watched(old, count, size), bytes);
}
