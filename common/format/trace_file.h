/* The names and the framing of the files of mode trace. A file is TRACE_MAGIC and then blocks:
 *
 *     size | its complement | a TraceBlock in one zstd frame of that size, with a checksum
 *
 * The first two have 4 bytes each, little-endian. A file is only appended to, so whatever ends its
 * writer leaves whole blocks and at most one that is cut short. */
#ifndef SITEPROF_COMMON_FORMAT_TRACE_FILE_H
#define SITEPROF_COMMON_FORMAT_TRACE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/buffer.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "trace.pb-c.h"

#define TRACE_MAGIC "siteprof trace 1"
#define TRACE_MAGIC_BYTES (sizeof TRACE_MAGIC - 1)
#define TRACE_SUFFIX ".trace"

#define TRACE_FRAMING_BYTES 8
#define TRACE_BLOCK_BYTES_MAX (128 * MIB)
#define TRACE_PARTS_MAX 1000

/* In the folder of a `siteprof run`. */
#define RUN_FOLDER_TRACE "trace"

/* Returns `name`. */
char *trace_file_name(char name[NAME_MAX + 1], uint64_t id, uint32_t part);

/* Fails if that is not the name of a trace's file. */
bool trace_file_id(const char *name, uint64_t *id);

/* Appends the block as a file has it. `packed` is a TraceBlock. Fails for lack of memory. */
int trace_block_frame(const struct buffer *packed, struct buffer *out);

/* The size of the frame that follows, or 0 if the framing is damaged. */
size_t trace_framed_size(const uint8_t framing[TRACE_FRAMING_BYTES]);

/* Returns a block for message_destroy(). */
TraceBlock *trace_block_decode(const void *frame, size_t size, struct error *err);

#endif
