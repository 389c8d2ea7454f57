/* A growing array of one type. Start from {0}:
 *
 *     VECTOR(struct entry) entries = {0};
 *
 * The macros take its address, which they may evaluate more than once. Growing moves the items. */
#ifndef SITEPROF_COMMON_BASE_VECTOR_H
#define SITEPROF_COMMON_BASE_VECTOR_H

#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): a type, maybe a pointer */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `more` items. It and vector_push() fail with -1 for lack of memory. */
#define vector_reserve(vector, more)                                                               \
    ({                                                                                             \
        void *items_ = vector_grow((vector)->items, &(vector)->capacity, (vector)->count + (more), \
                                   sizeof *(vector)->items);                                       \
        if (items_)                                                                                \
            (vector)->items = items_;                                                              \
        items_ ? 0 : -1;                                                                           \
    })

#define vector_push(vector, ...)                                                                   \
    (vector_reserve(vector, 1) < 0 ? -1 : ((vector)->items[(vector)->count++] = (__VA_ARGS__), 0))

#define vector_sort(vector, order)                                                                 \
    ((vector)->count > 1 ? qsort((vector)->items, (vector)->count, sizeof *(vector)->items, order) \
                         : (void)0)

#define vector_release(vector) (free((vector)->items), *(vector) = (__typeof__(*(vector))){0})
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* For the macros. Returns NULL, and leaves the items as they were, for lack of memory. */
static inline void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t roomier = needed + needed / 2 + 4;

    if (items && needed <= *capacity)
        return items;
    items = reallocarray(items, roomier, item_size);
    if (items)
        *capacity = roomier;
    return items;
}

#endif
