/* Reads a node profile. The job's user wrote its bytes, so decoding trusts nothing. */
#ifndef SITEPROF_ANALYSIS_CORE_DECODE_H
#define SITEPROF_ANALYSIS_CORE_DECODE_H

#include "common/format/profile.h"

/* In the result every index is in range, every count and time is within limits.h, and every text
 * is printable. Enums may hold values that a later release added. On failure errno is
 * EBADMSG if the bytes are at fault, and only then. */
NodeProfile *profile_decode(const void *data, size_t size, struct error *err);
void profile_destroy(NodeProfile *profile);

/* The same checks, for a profile that was unpacked otherwise. Below 0 if it fails them. */
int profile_validate(const NodeProfile *profile, struct error *err);

#endif
