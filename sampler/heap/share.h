/* What one sampled block or mapping stands for. */
#ifndef SITEPROF_SAMPLER_HEAP_SHARE_H
#define SITEPROF_SAMPLER_HEAP_SHARE_H

#include "sampler/heap_area.h"

/* Two independent samples are drawn. One gives the figures, and the other only says when the peak
 * is: the highest value of a noisy sum is too high, and would be so for any single sample. */
struct share {
    struct heap_amount counted;
    uint64_t gauged_bytes;
    uint32_t row;
};

static inline bool share_is_empty(const struct share *share)
{
    return share->counted.bytes == 0 && share->gauged_bytes == 0;
}

#endif
