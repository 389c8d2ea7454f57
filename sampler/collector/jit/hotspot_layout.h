/* Where a HotSpot JVM keeps what names its code. It describes its own structs for debuggers, in the
 * tables gHotSpotVMStructs and gHotSpotVMTypes, so no release needs offsets of its own here. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_HOTSPOT_LAYOUT_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_HOTSPOT_LAYOUT_H

#include "sampler/collector/outside/remote.h"

/* Each is a field's offset, a variable's address or a struct's size. */
enum hotspot_item {
    HOTSPOT_ARRAY_LENGTH,
    HOTSPOT_ARRAY_DATA,
    HOTSPOT_HEAP_MEMORY,
    HOTSPOT_HEAP_SEGMENT_MAP,
    HOTSPOT_HEAP_SEGMENT_SHIFT,
    HOTSPOT_SPACE_LOW,
    HOTSPOT_SPACE_HIGH,
    HOTSPOT_SPACE_LIMIT,
    HOTSPOT_BLOCK_USED,
    HOTSPOT_BLOCK_BYTES,
    HOTSPOT_BLOB_NAME,
    HOTSPOT_BLOB_SIZE,
    HOTSPOT_BLOB_METHOD,
    HOTSPOT_BLOB_COMPILE_ID,
    HOTSPOT_METHOD_CONSTANT_PART,
    HOTSPOT_METHOD_POOL,
    HOTSPOT_METHOD_NAME_INDEX,
    HOTSPOT_POOL_CLASS,
    HOTSPOT_POOL_BYTES,
    HOTSPOT_CLASS_NAME,
    HOTSPOT_SYMBOL_LENGTH,
    HOTSPOT_SYMBOL_BODY,
    HOTSPOT_INTERPRETER,
    HOTSPOT_QUEUE_BUFFER,
    HOTSPOT_QUEUE_BYTES,
    HOTSPOT_FLAGS,
    HOTSPOT_FLAG_COUNT,
    HOTSPOT_FLAG_NAME,
    HOTSPOT_FLAG_VALUE,
    HOTSPOT_FLAG_BYTES,

    /* A JVM has one of these two: Java 8 has a single heap of code. */
    HOTSPOT_HEAPS,
    HOTSPOT_ONLY_HEAP,
    HOTSPOT_ITEMS
};

enum hotspot_finding {
    HOTSPOT_ABSENT,     /* the library is another JVM's */
    HOTSPOT_UNREADABLE, /* or it lacks an item */
    HOTSPOT_FOUND,
};

/* `image` is of libjvm.so. What a JVM does not have is left 0. */
enum hotspot_finding hotspot_layout_read(struct remote *remote, const struct image *image,
                                         int file_fd, uint64_t layout[HOTSPOT_ITEMS]);

/* Reads a C string. Fails if it does not fit. */
bool hotspot_read_text(struct remote *remote, uint64_t address, char *text, size_t size);

#endif
