/* Records the stack of a thread that is about to die of a fault or an abort.
 *
 * Our handler only ever stands in for the default action, unseen by the program. A program's own
 * handler runs with nothing of ours around it; most end by restoring
 * the default and raising the signal again, which is when we hear of it. */
#ifndef SITEPROF_SAMPLER_PRELOAD_CRASH_H
#define SITEPROF_SAMPLER_PRELOAD_CRASH_H

#include <signal.h>
#include <stdbool.h>

void crash_stand_by(void);

/* For a process in which the kernel has a signal stack of the program's. Our handler could overflow
 * that, and turn an abort into SIGSEGV, so from here on it stands in for SIGSEGV alone. */
void crash_stand_down(void);

/* To follow each call that reads or sets the action for a signal. `old` is what that call found,
 * or NULL, and `is_default` tells whether it set the default. */
void crash_review_action(int number, struct sigaction *old, bool is_default);

#endif
