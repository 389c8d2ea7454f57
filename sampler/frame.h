/* One frame of a stack, as a process writes it for the collector:
 *
 *     kind (4 bits) | index (12 bits) | address (48 bits)
 *
 * The kind says what the other two mean. Each kind has a resolver in collector/core/frames.c. */
#ifndef SITEPROF_SAMPLER_FRAME_H
#define SITEPROF_SAMPLER_FRAME_H

#include <stdbool.h>
#include <stdint.h>

enum frame_kind {
    FRAME_NATIVE,  /* a module of the segment, and an address as that module's symbols count */
    FRAME_NO_FILE, /* an era's tag (jit_hints.h), and an address in code that is in no file */
    FRAME_CUT,     /* outermost, in place of the frames that are missing */
    FRAME_STOPPED, /* the only frame while the program has stopped sampling */
    FRAME_SOURCE,  /* a function that is known by its source, as an interpreter's; see sources.h */
    FRAME_JAVA_METHOD, /* an era's tag, and the method that HotSpot's interpreter runs */
    FRAME_KINDS
};

/* Where a native frame is in its process. */
struct frame_position {
    uintptr_t pc;
    uintptr_t sp;
};

struct address_range {
    uintptr_t start;
    uintptr_t end;
};

static inline bool address_range_holds(struct address_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

#define FRAME_ADDRESS_BITS 48
#define FRAME_INDEX_BITS 12

/* A frame's module is its kind and index together, so a native frame's is its index. */
#define MODULE_NO_FILE ((uint32_t)FRAME_NO_FILE << FRAME_INDEX_BITS)

static inline uint64_t frame_address(uint64_t frame)
{
    return frame & ((1ULL << FRAME_ADDRESS_BITS) - 1);
}

static inline uint32_t frame_module(uint64_t frame)
{
    return (uint32_t)(frame >> FRAME_ADDRESS_BITS);
}

/* A word that was scribbled on may give FRAME_KINDS or more. */
static inline enum frame_kind frame_kind_of(uint64_t frame)
{
    return (enum frame_kind)(frame_module(frame) >> FRAME_INDEX_BITS);
}

static inline uint32_t frame_index(uint64_t frame)
{
    return frame_module(frame) & ((1U << FRAME_INDEX_BITS) - 1);
}

static inline uint64_t frame_make(uint32_t module, uint64_t address)
{
    return (uint64_t)module << FRAME_ADDRESS_BITS | frame_address(address);
}

/* A frame that is nothing but its kind. */
static inline uint64_t frame_mark(enum frame_kind kind)
{
    return frame_make((uint32_t)kind << FRAME_INDEX_BITS, 0);
}

#endif
