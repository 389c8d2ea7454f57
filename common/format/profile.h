/* A node profile as bytes. The job's user wrote them, so decoding trusts nothing. */
#ifndef SITEPROF_COMMON_FORMAT_PROFILE_H
#define SITEPROF_COMMON_FORMAT_PROFILE_H

#include "common/format/upload.h"

/* Appends the compressed profile to `out`. */
int profile_encode(const NodeProfile *profile, struct buffer *out, struct error *err);

/* In the result every index is in range, every count and time is within limits.h, and every text
 * is printable. Enums may hold values that a later release added. */
NodeProfile *profile_decode(const void *data, size_t size, struct error *err);
void profile_destroy(NodeProfile *profile);

#endif
