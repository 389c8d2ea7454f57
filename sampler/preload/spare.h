/* A second signal for the timers, in a process whose threads may send each other the first.
 *
 * A thread has room for one pending SIGURG, so a sample that falls due would swallow the program's
 * own, and Go's scheduler would wait for it for ever. The spare is the real-time signal with which
 * glibc carries setuid to all threads: it queues, libc lets no program block or handle it, and
 * glibc's own handler, which ours passes on to, ignores a timer's. */
#ifndef SITEPROF_SAMPLER_PRELOAD_SPARE_H
#define SITEPROF_SAMPLER_PRELOAD_SPARE_H

#include "sampler/preload/kernel.h"

#define SPARE_SIGNAL (__SIGRTMIN + 1)

/* Fails until glibc has set its handler, which it does for the first thread. */
bool spare_take_over(void);

#endif
