/* The sampler's side of siteprof.h: stopping and starting, and named regions. None of it runs, and
 * none of its memory is touched, in a program that does not call them. */
#ifndef SITEPROF_SAMPLER_PRELOAD_ANNOTATE_H
#define SITEPROF_SAMPLER_PRELOAD_ANNOTATE_H

#include <stddef.h>

#include "sampler/named_regions.h"

#define REGION_DEPTH_MAX 128

struct open_region {
    uint64_t key;
    struct named_region *region; /* NULL if it is not timed */
    bool outermost;              /* of its name: recursion counts once */
};

/* One thread's open regions. Start from {0}. */
struct region_stack {
    uint64_t segment_id; /* differs from the process's in a fork's child */
    bool main_thread;
    uint32_t depth;
    uint64_t too_deep; /* begun beyond the last place */
    struct open_region open[REGION_DEPTH_MAX];
};

void annotate_set_stopped(struct segment_header *header, bool stopped);
void annotate_begin(struct segment_header *header, struct region_stack *stack, const char *name,
                    size_t length);
void annotate_end(struct segment_header *header, struct region_stack *stack, const char *name,
                  size_t length);

/* Ends the regions that an ending thread has left open. */
void annotate_end_thread(struct region_stack *stack);

/* A child of a stopped process is stopped from its start. Safe in a signal handler. */
void annotate_continue_after_fork(struct segment_header *header);

#endif
