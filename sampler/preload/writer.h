/* The process's side of its segment (segment.h). All of it is safe in a signal handler. */
#ifndef SITEPROF_SAMPLER_PRELOAD_WRITER_H
#define SITEPROF_SAMPLER_PRELOAD_WRITER_H

#include "sampler/segment.h"
#include "sampler/unwind/walker.h"

/* One thread's hold on a slot. */
struct ring {
    struct slot *slot;
    uint32_t index; /* of that */
    uint32_t words;
    uint32_t words_reserved;
    uint32_t samples;
    uint32_t previous_depth;
    uint64_t previous[WALK_FRAMES_MAX]; /* the last stack written, outermost first */
};

bool writer_open(const struct process_info *info, const char *folder, uint64_t interval_ns);

/* For a fork's child, which inherits no mapping of the segment. */
void writer_forget(void);

/* Has the kernel write to a place that is ours alone, which makes its page real. On a full tmpfs
 * that is an error, where a store of our own would be SIGBUS. */
bool writer_reserve(void *place);

/* Maps a part of the segment that lies beyond the slots, or returns NULL. */
void *writer_map_far(size_t offset, size_t size);

/* NULL if there is no segment, or if the program has hidden or unmapped it (guard.h). What follows
 * may be called only after such a check. */
struct segment_header *writer_header(void);
struct segment_header *writer_header_unchecked(void);

uint32_t writer_module_index(const struct object *object);
void writer_add_event(const struct event *event);

void ring_open_main(struct ring *ring);
bool ring_open(struct ring *ring);
void ring_forget(struct ring *ring);

/* Whether it has a slot that can be written now. The second asks the kernel, and of the header too.
 */
bool ring_is_there(const struct ring *ring);
bool ring_can_take_sample(const struct ring *ring);

/* The next sample is written whole. */
void ring_restart(struct ring *ring);

/* `frames` are innermost first. Fails if there is no room. */
bool ring_write(struct ring *ring, const uint64_t *frames, uint32_t depth, uint64_t cpu_ns,
                uint64_t time_ns);

#endif
