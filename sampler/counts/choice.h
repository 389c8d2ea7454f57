/* Chooses the functions of a file that SITEPROF_FUNCTIONS names. */
#ifndef SITEPROF_SAMPLER_COUNTS_CHOICE_H
#define SITEPROF_SAMPLER_COUNTS_CHOICE_H

#include "sampler/counts/image.h"
#include "sampler/counts/site.h"

/* They last until choice_release(), and their symbols as long as the image. If the file is not yet
 * relocated, none of its code is run. */
struct sites choice_make(const struct file_image *image, bool is_relocated);
void choice_release(void);

#endif
