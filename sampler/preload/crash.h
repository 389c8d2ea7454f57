/* Records the stack of a thread that is about to die of a fault or an abort.
 *
 * Our handler only ever stands in for the default action, unseen by the program. A program's own
 * handler is installed as it asked and runs with nothing of ours around it; most end by restoring
 * the default and raising the signal again, which is when we hear of it. */
#ifndef SITEPROF_SAMPLER_PRELOAD_CRASH_H
#define SITEPROF_SAMPLER_PRELOAD_CRASH_H

#include <signal.h>
#include <stdbool.h>

void crash_stand_by(void);

/* To follow each call that reads or sets the action for a signal. `old` is what that call found,
 * or NULL, and `is_default` tells whether it set the default. */
void crash_review_action(int number, struct sigaction *old, bool is_default);
sighandler_t crash_review_handler(int number, sighandler_t old, sighandler_t handler);

#endif
