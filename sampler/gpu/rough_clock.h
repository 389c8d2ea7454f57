/* For pacing only, since the time of day can jump. clock_gettime would ask for glibc 2.17, and the
 * library must load wherever the sampler does. */
#ifndef SITEPROF_SAMPLER_GPU_ROUGH_CLOCK_H
#define SITEPROF_SAMPLER_GPU_ROUGH_CLOCK_H

#include <sys/time.h>

#include "common/base/clock.h"

static inline uint64_t rough_clock_ns(void)
{
    struct timeval now = {0, 0};

    gettimeofday(&now, NULL);
    return timeval_us(now) * NS_PER_US;
}

#endif
