/* Work that may take too long, take too much memory or crash is done by a child, within limits. The
 * collector keeps the answers that come in time. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ERRAND_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ERRAND_H

#include "sampler/collector/core/state.h"

struct errand {
    void (*work)(void *context, int out_fd);         /* in the child */
    void (*keep)(void *context, const void *answer); /* in the collector */
    size_t answer_bytes;
};

/* The child's CPU time is added to the state's totals. */
void errand_run(const struct errand *errand, void *context, struct state *state);

/* For `work`, which should end if this fails. */
int errand_answer(int out_fd, const void *answer, size_t size);

#endif
