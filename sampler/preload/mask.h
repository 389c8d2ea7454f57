/* Keeps the sample signal unblocked in every thread, while the program sees the mask that it set.
 *
 * Where the program blocks the sample signal, we block SIGSTKFLT, which nothing sends, as a marker.
 * Being in the real mask, the marker is saved, restored and inherited with it: by the return from a
 * handler, siglongjmp, setcontext, vfork and new threads.
 *
 * If someone else sends the sample signal while the program believes it blocked, we hold it: it is
 * sent again and really blocked, and the thread's timer rests until the program has dealt with it.
 */
#ifndef SITEPROF_SAMPLER_PRELOAD_MASK_H
#define SITEPROF_SAMPLER_PRELOAD_MASK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* What the marker stands for in the calling thread. A new thread needs its creator's. */
uint64_t mask_marker_meaning(void);

/* At a thread's start. */
void mask_take_over(uint64_t creators_meaning);
void mask_reset_after_fork(void);

/* The real mask when a signal came. The context has another if it came during a wait under a mask
 * of its own. */
uint64_t mask_interrupted(const ucontext_t *context);

/* The real mask for a handler of the program's that blocks `added`. Where the marker can stand in,
 * samples go on in the handler, and after a jump out of it. */
uint64_t mask_for_handler(int number, const ucontext_t *context, uint64_t added);

/* In the handler, for a signal that is not ours. */
bool mask_hold_if_blocked(siginfo_t *info, ucontext_t *context);

/* A new program inherits the real mask, so this makes it the one that the program set. Returns
 * whether it changed, and then `before` is what to restore. */
bool mask_hand_over_for_exec(uint64_t *before);

#endif
