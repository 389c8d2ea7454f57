/* OpenMP directives for a hot loop and the loops around it. docs/loops.md has the fields. */
#ifndef SITEPROF_CLI_LOOPS_PROPOSAL_H
#define SITEPROF_CLI_LOOPS_PROPOSAL_H

#include <jansson.h>

#include "cli/job/sources.h"
#include "cli/loops/compiler.h"

/* Set the first two, and zero the rest. */
struct proposer {
    struct sources sources;
    struct compiler_choice choice;

    /* Of the last loop's file, which is analysed once. */
    const char *file;
    struct source source;
    struct compilation compilation;
    struct error problem;
};

/* An array with the verdict on each, from the outermost inwards as far as the first that is proved.
 * `loop` is a row of a report's, and must outlive the proposer. NULL for lack of memory. */
json_t *proposals_for(struct proposer *proposer, const json_t *loop);
void proposer_release(struct proposer *proposer);

#endif
