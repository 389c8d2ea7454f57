/* What a timer's signal does: it takes a sample, or finds that the thread is unsafe to sample. */
#ifndef SITEPROF_SAMPLER_PRELOAD_TIMER_SIGNAL_H
#define SITEPROF_SAMPLER_PRELOAD_TIMER_SIGNAL_H

#include <ucontext.h>

void timer_signal_answer(const ucontext_t *context);

#endif
