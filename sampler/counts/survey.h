/* Decides where each function can be patched, or why it cannot. It reads code and changes none.
 *
 * Five bytes at the function's start become a jump to its stub, which runs the instructions that
 * were there. That is safe only if nothing else leads to those bytes, and the count is right only
 * if no loop leads to the first of them. A call is never moved, since its return address would
 * change: where one comes that early, it stays in place and is itself led through the stub. */
#ifndef SITEPROF_SAMPLER_COUNTS_SURVEY_H
#define SITEPROF_SAMPLER_COUNTS_SURVEY_H

#include "sampler/counts/image.h"
#include "sampler/counts/site.h"

#define JUMP_BYTES 5

void survey_sites(const struct file_image *image, struct sites sites);

#endif
