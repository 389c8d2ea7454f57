/* The folders of this node's steps, in its runtime folder. */
#ifndef SITEPROF_SPANK_NODE_RUNTIME_H
#define SITEPROF_SPANK_NODE_RUNTIME_H

#include <stdint.h>

#include "spank/node/node.h"

/* Makes the folder of the step that the node's arguments describe, and clears away those whose
 * slurmstepd has died. */
int runtime_add_step(const struct node *node, char folder[2 * PATH_MAX], struct error *err);

/* Whether an srun step of that job has yet to spool its last profile. If so, `last` is raised to
 * the highest such step. */
bool runtime_has_steps(const struct node *node, uint32_t job, uint32_t *last);

#endif
