/* Reads DWARF's numbers within bounds. A read past the end gives 0 and marks the reader failed. */
#ifndef SITEPROF_SAMPLER_UNWIND_READER_H
#define SITEPROF_SAMPLER_UNWIND_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline bool reader_skip(struct reader *reader, uint64_t size)
{
    if (size > (size_t)(reader->end - reader->at)) {
        reader->at = reader->end;
        reader->failed = true;
        return false;
    }
    reader->at += size;
    return true;
}

static inline uint64_t read_unsigned(struct reader *reader, unsigned size)
{
    const uint8_t *bytes = reader->at;
    uint64_t value = 0;

    if (!reader_skip(reader, size))
        return 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline uint64_t extend_sign(uint64_t value, unsigned bits)
{
    return bits > 0 && bits < 64 && (value >> (bits - 1) & 1) ? value | ~0ULL << bits : value;
}

/* Signed numbers come as two's complement in an unsigned type, so that sums wrap harmlessly. */
static inline uint64_t read_signed(struct reader *reader, unsigned size)
{
    return extend_sign(read_unsigned(reader, size), 8 * size);
}

static inline uint64_t read_leb128(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;

    for (unsigned bits = 0; bits < 64; bits += 7) {
        uint64_t byte = read_unsigned(reader, 1);

        value |= (byte & 0x7f) << bits;
        if (!(byte & 0x80))
            return is_signed ? extend_sign(value, bits + 7) : value;
    }
    reader->failed = true;
    return 0;
}

static inline uint64_t read_uleb(struct reader *reader)
{
    return read_leb128(reader, false);
}

static inline uint64_t read_sleb(struct reader *reader)
{
    return read_leb128(reader, true);
}

/* Takes the next `size` bytes as a reader of their own. */
static inline struct reader reader_split(struct reader *reader, uint64_t size)
{
    struct reader part = {reader->at, reader->at, false};

    if (reader_skip(reader, size))
        part.end = reader->at;
    part.failed = reader->failed;
    return part;
}

#endif
