/* The taking of a sample, in a signal handler whose mask is GUARD_SAMPLE_MASK. */
#ifndef SITEPROF_SAMPLER_PRELOAD_SAMPLE_H
#define SITEPROF_SAMPLER_PRELOAD_SAMPLE_H

#include <ucontext.h>

#include "sampler/addon.h"

/* `crash_signal` is 0, or the signal of which the thread is about to die. */
void sample_take(const ucontext_t *context, int crash_signal);

/* Under the same mask, gives an add-on the stack of `context`, less its innermost frame. */
bool sample_lend_stack(const ucontext_t *context, stack_user use, void *argument);

#endif
