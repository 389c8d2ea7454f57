/* Adds a call to the calling thread's row in the segment, so that it survives any death.
 *
 * This runs at the entry of any function, in any thread or signal handler, on what stack is left.
 * It is compiled to use no vector register, and calls nothing of libc. */
#ifndef SITEPROF_SAMPLER_COUNTS_TALLY_H
#define SITEPROF_SAMPLER_COUNTS_TALLY_H

#include "sampler/counts/gates.h"
#include "sampler/counts/rows.h"

/* For the gates. */
void tally_count(const struct gate_frame *frame);
void tally_count_sizes(const struct gate_frame *frame);

/* Calls one of sharing.h's functions with the tally locked, and with signals blocked. */
void tally_call_locked(void (*function)(void));

/* Returns what to restore. */
bool tally_set_aside(bool is_aside);

#endif
