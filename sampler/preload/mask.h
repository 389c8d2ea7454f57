/* Keeps the sample signal unblocked in every thread, while the program sees the mask that it set.
 *
 * If someone else sends that signal while the program believes it blocked, we hold it: it is sent
 * again and really blocked, and the thread's timer rests until the program has dealt with it. */
#ifndef SITEPROF_SAMPLER_PRELOAD_MASK_H
#define SITEPROF_SAMPLER_PRELOAD_MASK_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* At a thread's start, with what its creator believed. */
void mask_take_over(bool blocked);
void mask_reset_after_fork(void);

bool mask_program_blocks(void);

/* In the handler, for a signal that is not ours. */
bool mask_hold_if_blocked(siginfo_t *info, ucontext_t *context);

/* A new program inherits the real mask. Returns whether to take it back afterwards. */
bool mask_hand_over_for_exec(void);
void mask_take_back(void);

#endif
