/* Where the sampler calls the wrappers with which mode full interposes MPI and file I/O.
 * libsiteprof-full.so is the sampler with sampler/full/ linked in; in libsiteprof.so these are
 * NULL. */
#ifndef SITEPROF_SAMPLER_PRELOAD_WRAPPERS_H
#define SITEPROF_SAMPLER_PRELOAD_WRAPPERS_H

#include "sampler/segment.h"

#define OPTIONAL __attribute__((weak, visibility("hidden")))

/* Takes the wrappers out of a sample, and returns its new depth. Runs in the signal handler. */
OPTIONAL unsigned wrappers_hide(uint64_t *frames, unsigned depth);

/* Follows process_catch_up. */
OPTIONAL void wrappers_catch_up(struct segment_header *header);

/* These bracket dlclose. */
OPTIONAL void wrappers_before_unloading(void);
OPTIONAL void wrappers_after_unloading(void);

/* Precedes a call of syscall(). `fd` is its first argument. */
OPTIONAL void wrappers_see_syscall(long number, int fd);

OPTIONAL void wrappers_reset_after_fork(void);

#endif
