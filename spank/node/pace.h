/* How often a node may go to the server. All of its steps share this, through a small file.
 *
 * After a failure the node stays away for a while that doubles, with jitter, or for as long as the
 * server asked. And a script of thousands of short steps must not wait for the network in each:
 * past a burst, they only spool. */
#ifndef SITEPROF_SPANK_NODE_PACE_H
#define SITEPROF_SPANK_NODE_PACE_H

#include <stdbool.h>

#include "spank/node/node.h"

enum urgency {
    URGENCY_SHORT_STEP, /* counts against the burst */
    URGENCY_ROUTINE,    /* waits out a failure */
};

bool pace_allows(const struct node *node, enum urgency urgency);

/* A job's end waits only where the server asked for that. `err` then gets the server's words. */
int pace_check_job_end(const struct node *node, struct error *err);

void pace_note_success(const struct node *node);
void pace_note_failure(const struct node *node, unsigned retry_after_s, const struct error *cause);

/* From 0 up to, but not including, `limit`; 0 if that is 0. */
unsigned pace_random(unsigned limit);

#endif
