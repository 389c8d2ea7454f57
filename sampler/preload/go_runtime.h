/* Recognises the signal handler of Go's runtime, in a program or in a library.
 *
 * Go asks the kernel for a thread's signal stack without libc. If there is one, it sets none itself
 * and relies on that one, since a goroutine's stack has no room for a handler. */
#ifndef SITEPROF_SAMPLER_PRELOAD_GO_RUNTIME_H
#define SITEPROF_SAMPLER_PRELOAD_GO_RUNTIME_H

#include <signal.h>
#include <stdbool.h>

/* Safe in a signal handler. */
bool go_runtime_owns(const struct sigaction *action);

/* Whether that has ever been true. */
bool go_runtime_is_loaded(void);

#endif
