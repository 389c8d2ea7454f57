#include "ingest/db/packed_json.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "ingest/json_memory.h"
#include "ingest/json_text.h"

#define COMPRESSION_LEVEL 1 /* level 3 makes a report about 3% smaller */

int packed_json_write(const json_t *json, struct buffer *out)
{
    char *text = json_text(json);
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
    bool is_frame = length <= INT_MAX;
    char *text = is_frame ? malloc(length + 1) : NULL;
    size_t outcome = text ? ZSTD_decompress(text, length, data, size) : 0;
    json_t *json = text && outcome == length ? json_loadb(text, length, 0, NULL) : NULL;
    bool lacked_memory = (is_frame && !text) || json_memory_ran_out()
                         || ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation;

    free(text);
    errno = lacked_memory ? ENOMEM : EBADMSG;
    return json;
}
