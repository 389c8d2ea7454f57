/* The site's say in which jobs are profiled. It is read anew for each step. */
#ifndef SITEPROF_SPANK_NODE_POLICY_H
#define SITEPROF_SPANK_NODE_POLICY_H

#include <stdbool.h>

#include "spank/node/node.h"

/* Judges the job in node->argv. A job that asked, and is declined, is told why on stderr. */
bool policy_declines(const struct node *node);

#endif
