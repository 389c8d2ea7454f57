/* The allocator behind us: each function as the loader would have bound it. Finding them takes no
 * lock and allocates nothing, so the first call may come at any time. */
#ifndef SITEPROF_SAMPLER_HEAP_ALLOCATOR_H
#define SITEPROF_SAMPLER_HEAP_ALLOCATOR_H

#include "sampler/heap_area.h"

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))

/* No call into the loader, which may allocate, to reach a thread's variable. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define C_FUNCTIONS(X)                                                                             \
    X(malloc)                                                                                      \
    X(calloc)                                                                                      \
    X(realloc)                                                                                     \
    X(reallocarray)                                                                                \
    X(posix_memalign)                                                                              \
    X(aligned_alloc)                                                                               \
    X(memalign)                                                                                    \
    X(valloc)                                                                                      \
    X(pvalloc)                                                                                     \
    X(free)                                                                                        \
    X(free_sized)                                                                                  \
    X(free_aligned_sized)                                                                          \
    X(mmap)                                                                                        \
    X(mmap64)                                                                                      \
    X(mremap)                                                                                      \
    X(munmap)

/* C++'s, for an object and for an array: plain, nothrow, aligned or sized, and their mixtures. */
#define NEW_OPERATORS(X)                                                                           \
    X(_Znwm)                                                                                       \
    X(_Znam)                                                                                       \
    X(_ZnwmRKSt9nothrow_t)                                                                         \
    X(_ZnamRKSt9nothrow_t)                                                                         \
    X(_ZnwmSt11align_val_t)                                                                        \
    X(_ZnamSt11align_val_t)                                                                        \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t)                                                          \
    X(_ZnamSt11align_val_tRKSt9nothrow_t)

#define DELETE_OPERATORS(X)                                                                        \
    X(_ZdlPv)                                                                                      \
    X(_ZdaPv)                                                                                      \
    X(_ZdlPvm)                                                                                     \
    X(_ZdaPvm)                                                                                     \
    X(_ZdlPvRKSt9nothrow_t)                                                                        \
    X(_ZdaPvRKSt9nothrow_t)                                                                        \
    X(_ZdlPvSt11align_val_t)                                                                       \
    X(_ZdaPvSt11align_val_t)                                                                       \
    X(_ZdlPvmSt11align_val_t)                                                                      \
    X(_ZdaPvmSt11align_val_t)                                                                      \
    X(_ZdlPvSt11align_val_tRKSt9nothrow_t)                                                         \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

#define ALLOCATOR_FUNCTIONS(X) C_FUNCTIONS(X) NEW_OPERATORS(X) DELETE_OPERATORS(X)

enum allocator_function {
#define NUMBER(name) FUNCTION_##name,
    ALLOCATOR_FUNCTIONS(NUMBER)
#undef NUMBER
    ALLOCATOR_FUNCTION_COUNT,
    FIRST_OPERATOR = FUNCTION__Znwm,
};

struct allocator {
    /* NULL where calls are only passed on. That is so for operators that are not the allocator's
     * own, since they get their memory by a call that we see. */
    void *_Atomic watched[ALLOCATOR_FUNCTION_COUNT];
    void *_Atomic next[ALLOCATOR_FUNCTION_COUNT];
};

extern HIDDEN struct allocator allocator;

void *allocator_find(enum allocator_function function);

/* The very first call counts too. */
static inline void *allocator_watched(enum allocator_function function)
{
    void *watched = allocator.watched[function];

    if (__builtin_expect(watched || allocator.next[function], true))
        return watched;
    allocator_find(function);
    return allocator.watched[function];
}

#define WATCHED(name) ((__typeof__(name) *)allocator_watched(FUNCTION_##name))
#define NEXT(name)                                                                                 \
    ((__typeof__(name) *)(allocator.next[FUNCTION_##name] ?: allocator_find(FUNCTION_##name)))

/* Whether the program's allocations come to us, and may be watched. If not, it tells why. */
bool allocator_is_visible(enum heap_obstacle *obstacle);

/* From now on all calls are only passed on. */
void allocator_stand_aside(void);

/* Whether that is code of an allocator other than libc's. */
bool allocator_has_code_at(const void *address);

struct address_range allocator_own_code(void);

#endif
