/* Parts of an answer's rows as text, for the questions' tables and the digest. */
#ifndef SITEPROF_CLI_QUESTIONS_CELLS_H
#define SITEPROF_CLI_QUESTIONS_CELLS_H

#include <jansson.h>

#include "analysis/report/page.h"

/* Its user's name, or the uid where no node could look that up. */
struct phrase user_of(const json_t *row);

/* The id of its first example, or "-". */
struct phrase example_of(const json_t *row);

/* The day of its `since`, in UTC. */
struct phrase day_of(const json_t *row);

/* The start of a GPU's UUID; "" in a row of a node itself. */
struct phrase gpu_of(const json_t *row);

#endif
