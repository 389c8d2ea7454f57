/* The path of a stack with a weight of CPU time into the state, whatever its source.
 *
 * It has two steps. Between them a source notes in the state that it has read the sample: if we are
 * killed there, that one sample's time is left at no known place, and never counted twice. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_SAMPLES_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_SAMPLES_H

#include "sampler/collector/core/frames.h"

/* If any frames are kept, the first fresh one must be the previous sample's too: its address tells
 * what it called. */
struct stack_sample {
    uint32_t slot; /* of a thread that has a row */
    uint64_t cpu_ns;
    uint64_t time_ns; /* when it was taken; 0 if not known */
    uint32_t kept;    /* outermost frames of the source's previous sample; 0 for a whole stack */
    uint32_t fresh;   /* those in `frames`, which continue them; at least 1 */
    struct frame frames[LIMIT_STACK_DEPTH + 1]; /* outermost first */
};

/* Returns the sample's call. Without room for its stack, that is its innermost frame under the mark
 * of a cut, or 0. `*reached` is how far the previous sample was followed, and then this one. */
uint32_t sample_place(struct collector *collector, struct watch *watch,
                      const struct stack_sample *sample, uint32_t *reached);

/* Charges the sample to that call and shows it to the probes, or counts it as dropped. */
void sample_charge(struct collector *collector, struct watch *watch,
                   const struct stack_sample *sample, uint32_t call);

#endif
