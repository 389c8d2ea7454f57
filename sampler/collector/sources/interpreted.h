/* The collector's side of interpreted frames: it names those that a process put into its samples,
 * and reads those of a blocked thread from outside. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SOURCES_INTERPRETED_H
#define SITEPROF_SAMPLER_COLLECTOR_SOURCES_INTERPRETED_H

#include "sampler/collector/core/frames.h"
#include "sampler/collector/outside/outside.h"
#include "sampler/sources.h"

/* Its name, or "" for a number that stands for none. */
const char *interpreted_language(enum source_language language);

/* Takes a ring's word of the kind FRAME_SOURCE. */
struct frame interpreted_read_frame(struct collector *collector, struct watch *watch,
                                    uint64_t word);

/* Lists the frames of a blocked thread's stack, outermost first, with any interpreter's among
 * them, and returns how many. It must follow the unwinding in the same visit. */
size_t interpreted_blocked_frames(struct collector *collector, struct watch *watch,
                                  struct thread_watch *thread, const struct stack *stack,
                                  struct frame frames[LIMIT_STACK_DEPTH + 1]);

void interpreted_release(struct watch *watch);

#endif
