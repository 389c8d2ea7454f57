/* Files in a container's image. A runtime that mounts it by FUSE waits at its end for every
 * descriptor on it to be closed, and then complains on the job's stderr. So none may be kept. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_IMAGE_MOUNTS_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_IMAGE_MOUNTS_H

#include <stdbool.h>

#define FUSE_MAGIC 0x65735546 /* which older kernels' headers lack */

/* Whether it is on FUSE or on an overlay, which may hide that, by a mount that we do not have. */
bool image_mounts_hold(int fd);

#endif
