#include "ingest/db/packed_json.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "analysis/report/report.h"

#define COMPRESSION_LEVEL 6

int packed_json_write(const json_t *json, struct buffer *out)
{
    char *text = json_dumps(json, REPORT_JSON_FLAGS | JSON_COMPACT);
    size_t room = text ? ZSTD_compressBound(strlen(text)) : 0;
    char *packed = text ? malloc(room) : NULL;
    int result = -1;

    if (packed) {
        size_t size = ZSTD_compress(packed, room, text, strlen(text), COMPRESSION_LEVEL);

        if (!ZSTD_isError(size))
            result = buffer_append(out, packed, size);
    }
    free(packed);
    free(text);
    return result;
}

json_t *packed_json_read(const void *data, size_t size)
{
    unsigned long long length = ZSTD_getFrameContentSize(data, size);
    char *text = length < ZSTD_CONTENTSIZE_ERROR ? malloc(length + 1) : NULL;
    json_t *json = NULL;

    if (text && ZSTD_decompress(text, length, data, size) == length)
        json = json_loadb(text, length, 0, NULL);
    free(text);
    return json;
}
