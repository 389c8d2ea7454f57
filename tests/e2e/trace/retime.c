/* retime FILE NODE SECONDS: if a trace's file is that node's, rewrites it as if the node's clock
 * had been so many seconds ahead. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/files.h"
#include "common/format/message.h"
#include "common/format/trace_file.h"

#define HEAD_AT (TRACE_MAGIC_BYTES + TRACE_FRAMING_BYTES)

static int rewrite(const char *path, const TraceBlock *first, const char *rest, size_t rest_size)
{
    struct buffer packed = {0};
    struct buffer bytes = {0};

    if (message_pack(&first->base, &packed) < 0
        || buffer_append(&bytes, TRACE_MAGIC, TRACE_MAGIC_BYTES) < 0
        || trace_block_frame(&packed, &bytes) < 0 || buffer_append(&bytes, rest, rest_size) < 0)
        return -1;
    return write_all(open(path, O_WRONLY | O_TRUNC), bytes.data, bytes.size);
}

int main(int argc, char **argv)
{
    struct buffer file = {0};
    TraceBlock *first;
    size_t size;

    if (argc != 4 || buffer_read_file(&file, argv[1], SIZE_MAX, NULL) < 0 || file.size < HEAD_AT)
        return EXIT_FAILURE;
    size = trace_framed_size((uint8_t *)file.data + TRACE_MAGIC_BYTES);
    first = trace_block_decode(file.data + HEAD_AT, size, NULL);
    if (!first)
        return EXIT_FAILURE;
    if (strcmp(first->head->node, argv[2]) != 0)
        return EXIT_SUCCESS;
    first->head->epoch_offset_ns += (uint64_t)(int64_t)(strtod(argv[3], NULL) * 1e9);
    return rewrite(argv[1], first, file.data + HEAD_AT + size, file.size - HEAD_AT - size) < 0;
}
