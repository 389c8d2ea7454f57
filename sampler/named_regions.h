/* The area of a segment (segment.h) for the regions that a program names through siteprof.h. */
#ifndef SITEPROF_SAMPLER_NAMED_REGIONS_H
#define SITEPROF_SAMPLER_NAMED_REGIONS_H

#include "sampler/segment.h"

/* The words of the area's entry in the header. */
enum region_word {
    REGION_CALLS_DROPPED,
    REGION_CALLS_UNMATCHED,
};

/* A place in a hash table. Any thread claims it by setting `key`, and then publishes the name. */
struct named_region {
    _Atomic uint64_t key;
    _Atomic uint32_t name_length;
    uint32_t scratch; /* written to make the page real */
    char name[LIMIT_REGION_NAME_BYTES];

    _Atomic uint64_t calls; /* these three are the main thread's */
    shared_stopwatch total;
    shared_stopwatch self;
    _Atomic uint64_t other_threads_calls;
    shared_stopwatch other_threads;
} __attribute__((aligned(128)));

_Static_assert(LIMIT_REGIONS * sizeof(struct named_region) <= SEGMENT_AREA_BYTES, "they must fit");

static inline struct area_entry *named_regions_entry(struct segment_header *header)
{
    return &header->areas[AREA_NAMED_REGIONS];
}

/* Only once the area is open. */
static inline struct named_region *named_region_at(struct segment_header *header, uint32_t index)
{
    return (struct named_region *)segment_area(header, AREA_NAMED_REGIONS) + index;
}

/* The clock of the named regions stands still while sampling is stopped. */
static inline uint64_t named_regions_clock_us(const struct segment_header *header, uint64_t now_us)
{
    return now_us - stopwatch_us(header->stopped, now_us);
}

#endif
