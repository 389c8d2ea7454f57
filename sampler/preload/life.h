/* The sampler's life in a process: its start, forks, and an orderly end.
 *
 * The library links libc alone, and holds no descriptor, thread or lock. Whatever fails, the
 * program runs on, unsampled and in silence. */
#ifndef SITEPROF_SAMPLER_PRELOAD_LIFE_H
#define SITEPROF_SAMPLER_PRELOAD_LIFE_H

#include "sampler/preload/thread.h"

/* Runs as a constructor, or earlier if another library's constructor starts a thread. */
void life_start(void);

/* The same, with an add-on's preparations counted as part of the program's start. Returns false,
 * and does nothing, if it comes too late for that. */
bool life_start_after(void (*prepare)(void));

/* Starts sampling the calling thread. */
void life_begin_thread(struct thread *thread);

#endif
