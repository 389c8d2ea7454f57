/* Puts the frames of an interpreter that runs in this process into its samples. All of it runs in
 * the signal handler, and a process pays nothing for it before its first sample. */
#ifndef SITEPROF_SAMPLER_PRELOAD_INTERPRETED_H
#define SITEPROF_SAMPLER_PRELOAD_INTERPRETED_H

#include "sampler/interpreters/merge.h"
#include "sampler/unwind/walker.h"

/* What each thread needs for that. */
struct interpreted_room {
    struct frame_position positions[WALK_FRAMES_MAX]; /* from the walker */
    uintptr_t hints[LANGUAGES];
    struct merged_stack merged;
};

/* For the walker: gives writer_module_index(), and looks whether a new module is an interpreter. */
uint32_t interpreted_module_index(const struct object *object);

/* Takes the walker's frames, and returns how many there are then. */
unsigned interpreted_add_frames(struct interpreted_room *room, uint64_t frames[WALK_FRAMES_MAX],
                                unsigned depth);

#endif
