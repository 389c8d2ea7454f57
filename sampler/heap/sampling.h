/* Chooses the allocations that are sampled, so that their shares add up to the truth on average.
 *
 * The bytes that a thread allocates are cut into stretches of one interval, and one byte is drawn
 * at random from each. A block stands for the stretches whose bytes it holds. No pattern of the
 * program's can fall into step with that. A block of two intervals or more stands for itself. */
#ifndef SITEPROF_SAMPLER_HEAP_SAMPLING_H
#define SITEPROF_SAMPLER_HEAP_SAMPLING_H

#include "sampler/heap/share.h"

/* Distances are in bytes, from where the countdown was set. */
struct draws {
    uint64_t to_next; /* drawn byte */
    uint64_t rest;    /* of its stretch, from that byte on */
    uint64_t stretch; /* the length of that one, and of the one before */
    uint64_t earlier_stretch;
};

/* One thread's. Start from {0}. */
struct heap_sampling {
    uint64_t countdown; /* bytes that may be allocated before any is drawn */
    uint64_t armed;     /* what that was set to */
    struct draws counted;
    struct draws gauged;
    uint64_t random;
    uint64_t paced_bytes; /* the interval that keeps the cost down */
    uint64_t window_start_ns;
    uint64_t window_samples;
};

/* If so, the block is not sampled, and nothing else is to be done. */
static inline bool sampling_passes_over(struct heap_sampling *sampling, uint64_t size)
{
    if (__builtin_expect(size >= sampling->countdown, false))
        return false;
    sampling->countdown -= size;
    return true;
}

/* For any other block, which may still get an empty share. `live_bytes` is the process's. */
struct share sampling_weigh(struct heap_sampling *sampling, uint64_t size, uint64_t live_bytes);

/* After each sample. It lengthens the interval of a thread that allocates quickly. */
void sampling_keep_pace(struct heap_sampling *sampling, uint64_t now_ns);

#endif
