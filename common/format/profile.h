/* A node profile as bytes. analysis/core/decode.h reads them. */
#ifndef SITEPROF_COMMON_FORMAT_PROFILE_H
#define SITEPROF_COMMON_FORMAT_PROFILE_H

#include "common/format/upload.h"

/* Appends the compressed profile to `out`. */
int profile_encode(const NodeProfile *profile, struct buffer *out, struct error *err);

#endif
