/* Tells whether Jansson has lacked memory in this thread. It does not always say so itself: it may
 * drop part of a text that it parses or prints. So nothing is committed or answered after that. */
#ifndef SITEPROF_INGEST_JSON_MEMORY_H
#define SITEPROF_INGEST_JSON_MEMORY_H

#include <stdbool.h>

#include "common/base/arena.h"

/* Call it once, before any other use of Jansson. */
void json_memory_watch(void);

/* At the start of a request, or of a turn of background work. */
void json_memory_reset(void);

bool json_memory_ran_out(void);

/* A report is thousands of small pieces, which an arena gives and frees much more quickly than
 * malloc(). Jansson takes this thread's memory from `arena` until a call with NULL. Change no older
 * value meanwhile. Afterwards only read the new ones, and release the arena in their place. */
void json_memory_use_arena(struct arena *arena);

#endif
