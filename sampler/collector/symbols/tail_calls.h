/* Finds the function whose frame a tail call took off the stack. Where one file calls another, the
 * call instruction names the function. If the next frame is some other one, that function has
 * jumped there. A call site is read once for each function that follows it. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_TAIL_CALLS_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_TAIL_CALLS_H

#include "sampler/collector/symbols/symbolizer.h"

/* `site` is a frame's place, and `callee` the function of the next one inwards. `process_fd` is
 * as in struct loader. Returns the function that belongs between the two, or 0. */
uint32_t tail_call_between(struct symbolizer *symbolizer, int process_fd, struct place site,
                           uint32_t callee);

#endif
