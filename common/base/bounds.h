/* Keeping counts and times within bounds. */
#ifndef SITEPROF_COMMON_BASE_BOUNDS_H
#define SITEPROF_COMMON_BASE_BOUNDS_H

#include <stdint.h>

static inline uint64_t greater(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static inline uint64_t lesser(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* Never below 0. */
static inline uint64_t excess(uint64_t value, uint64_t over)
{
    return value > over ? value - over : 0;
}

#endif
