/* The steps of analysis_add(), for a caller that would share them out between two threads.
 *
 * The sections run in the last step, so they never see a second thread. */
#ifndef SITEPROF_ANALYSIS_CORE_DRAFT_H
#define SITEPROF_ANALYSIS_CORE_DRAFT_H

#include <stdbool.h>

#include "common/format/upload.h"

struct analysis;

/* An upload on its way into an analysis. Its fields are digest.c's. */
struct draft {
    struct analysis *analysis;
    const NodeProfile *profile;
    struct node_record *node;
    struct charged_call *calls;
    const struct known_function *functions; /* as the catalog had them at the start */
    size_t function_count;
    bool failed;
};

/* Names the functions and the processes. `profile` must last until the draft is released. */
void draft_start(struct draft *draft, struct analysis *analysis, const Upload *upload,
                 const NodeProfile *profile);

/* Adds up each process's time. It may run while another thread is in an earlier draft's
 * draft_finish(), but beside nothing else of that analysis. */
void draft_measure(struct draft *draft);

/* Fails if any of the three has lacked memory. */
int draft_finish(struct draft *draft, struct error *err);

/* After any step, or on {0}. */
void draft_release(struct draft *draft);

#endif
