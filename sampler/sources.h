/* The functions of an interpreter's frames, which no file of code names. The process copies each
 * name into a far area of its segment when a sample first meets it, since the interpreter may free
 * it at any time. The rules of segment.h hold.
 *
 *     owner | index | records ...
 */
#ifndef SITEPROF_SAMPLER_SOURCES_H
#define SITEPROF_SAMPLER_SOURCES_H

#include "sampler/traffic.h"

#define SOURCES_BYTES (4 * MIB)
#define SOURCES_INDEX_PLACES 16000
#define SOURCE_TEXT_BYTES 512 /* of a name or a path, with its NUL */

/* A frame of the kind FRAME_SOURCE has a line, or 0, above its record's offset in the area. That
 * offset is 0 if there was no room. Its index is an enum source_language. */
#define SOURCE_OFFSET_BITS 24
#define SOURCE_LINE_MAX ((1U << (FRAME_ADDRESS_BITS - SOURCE_OFFSET_BITS)) - 1)

enum source_language {
    LANGUAGE_PYTHON,
    LANGUAGE_R,
    LANGUAGES
};

struct source_record {
    uint64_t key;
    uint32_t first_line;
    uint32_t scratch;
    char texts[]; /* the name and the path, each with its NUL */
};

struct sources_area {
    uint64_t owner; /* as a slot has it */
    _Atomic uint32_t used;
    _Atomic uint32_t
        index[SOURCES_INDEX_PLACES]; /* records' offsets by key; only for the process */
};

/* The first word of the area's entry in the header tells which interpreter the process has. */
union interpreter_word {
    uint64_t word;
    struct interpreter_version {
        uint8_t language;
        uint8_t major; /* 0 if it has none */
        uint8_t minor;
        uint8_t patch;    /* VERSION_UNTOLD if not known, as may be the one before */
        uint8_t readable; /* its frames */
        uint8_t free_threaded;
    } version;
};

#define VERSION_UNTOLD UINT8_MAX

static inline size_t sources_offset(void)
{
    return (traffic_end() + SEGMENT_PAGE - 1) / SEGMENT_PAGE * SEGMENT_PAGE;
}

static inline size_t sources_end(void)
{
    return sources_offset() + SOURCES_BYTES;
}

static inline uint64_t source_frame(enum source_language language, uint32_t offset, uint32_t line)
{
    uint64_t shown_line = line <= SOURCE_LINE_MAX ? line : 0;

    return frame_make((uint32_t)FRAME_SOURCE << FRAME_INDEX_BITS | language,
                      shown_line << SOURCE_OFFSET_BITS | offset);
}

static inline uint32_t source_frame_offset(uint64_t frame)
{
    return frame & ((1U << SOURCE_OFFSET_BITS) - 1);
}

static inline uint32_t source_frame_line(uint64_t frame)
{
    return (uint32_t)(frame_address(frame) >> SOURCE_OFFSET_BITS);
}

#endif
