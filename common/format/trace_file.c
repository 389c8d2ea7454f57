#include "common/format/trace_file.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "common/format/message.h"

#define COMPRESSION_LEVEL 1

char *trace_file_name(char name[NAME_MAX + 1], uint64_t id, uint32_t part)
{
    snprintf(name, NAME_MAX + 1, "%016" PRIx64 ".%u" TRACE_SUFFIX, id, part);
    return name;
}

bool trace_file_id(const char *name, uint64_t *id)
{
    char expected[NAME_MAX + 1];
    char *rest;

    *id = strtoull(name, &rest, 16);
    return *rest == '.'
           && strcmp(name, trace_file_name(expected, *id, (uint32_t)strtoul(rest + 1, NULL, 10)))
                  == 0;
}

static int append_frame(struct buffer *out, const char *frame, size_t size)
{
    uint32_t framing[] = {htole32((uint32_t)size), htole32(~(uint32_t)size)};

    if (buffer_append(out, framing, sizeof framing) < 0)
        return -1;
    return buffer_append(out, frame, size);
}

int trace_block_frame(const struct buffer *packed, struct buffer *out)
{
    size_t room = ZSTD_compressBound(packed->size);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    char *frame = malloc(room);
    int result = -1;

    if (context && frame) {
        size_t size;

        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size = ZSTD_compress2(context, frame, room, packed->data, packed->size);
        if (!ZSTD_isError(size))
            result = append_frame(out, frame, size);
    }
    free(frame);
    ZSTD_freeCCtx(context);
    return result;
}

size_t trace_framed_size(const uint8_t framing[TRACE_FRAMING_BYTES])
{
    uint32_t words[2];

    memcpy(words, framing, sizeof words);
    if (words[0] != (uint32_t)~words[1] || le32toh(words[0]) > TRACE_BLOCK_BYTES_MAX)
        return 0;
    return le32toh(words[0]);
}

TraceBlock *trace_block_decode(const void *frame, size_t size, struct error *err)
{
    unsigned long long packed_size = ZSTD_getFrameContentSize(frame, size);
    TraceBlock *block = NULL;
    char *packed = NULL;

    errno = EBADMSG;
    if (packed_size <= TRACE_BLOCK_BYTES_MAX)
        packed = malloc(packed_size + 1);
    if (packed && ZSTD_decompress(packed, packed_size, frame, size) == packed_size)
        block = (TraceBlock *)message_unpack(&trace_block__descriptor, packed, packed_size);
    if (!block)
        error_set(err, errno == ENOMEM ? "out of memory for a block"
                                       : "it is damaged: a block fails its check");
    free(packed);
    return block;
}
