/* A report as the database keeps it: JSON in one zstd frame, which takes an eighth of the room. */
#ifndef SITEPROF_INGEST_DB_PACKED_JSON_H
#define SITEPROF_INGEST_DB_PACKED_JSON_H

#include <jansson.h>

#include "common/base/buffer.h"

int packed_json_write(const json_t *json, struct buffer *out);

/* On failure errno is EBADMSG if the bytes are at fault, and only then. */
json_t *packed_json_read(const void *data, size_t size);

#endif
