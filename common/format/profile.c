#include "common/format/profile.h"

#include <stdlib.h>
#include <zstd.h>

#include "common/format/message.h"

#define COMPRESSION_LEVEL 6

int profile_encode(const NodeProfile *profile, struct buffer *out, struct error *err)
{
    struct buffer packed = {0};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    char *compressed = NULL;
    int result = -1;

    if (context && message_pack(&profile->base, &packed) == 0
        && (compressed = malloc(ZSTD_compressBound(packed.size)))) {
        size_t size;

        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size = ZSTD_compress2(context, compressed, ZSTD_compressBound(packed.size), packed.data,
                              packed.size);
        if (!ZSTD_isError(size))
            result = buffer_append(out, compressed, size);
    }
    free(compressed);
    ZSTD_freeCCtx(context);
    buffer_release(&packed);
    return result < 0 ? error_set(err, "out of memory for a profile") : 0;
}
