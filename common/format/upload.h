/* The envelope around a node profile. Nothing here looks inside the profile, so root may use it. */
#ifndef SITEPROF_COMMON_FORMAT_UPLOAD_H
#define SITEPROF_COMMON_FORMAT_UPLOAD_H

#include "common/base/buffer.h"
#include "common/base/error.h"
#include "profile.pb-c.h"

#define FORMAT_VERSION 1

/* Slurm's numbers for the steps that have names. */
#define STEP_INTERACTIVE 0xfffffffaU
#define STEP_BATCH 0xfffffffbU
#define STEP_EXTERN 0xfffffffcU

/* A `siteprof run` folder holds one upload, under this name. */
#define RUN_FOLDER_UPLOAD "profile.siteprof"

/* Appends the encoded upload to `out`. */
int upload_encode(const Upload *upload, struct buffer *out, struct error *err);

/* Checks the version and the limits, and makes every text printable. On failure errno is EBADMSG
 * if the bytes are at fault, and only then. */
Upload *upload_decode(const void *data, size_t size, struct error *err);
void upload_destroy(Upload *upload);

#endif
