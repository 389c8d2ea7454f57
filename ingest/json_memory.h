/* Tells whether Jansson has lacked memory in this thread. It does not always say so itself: it may
 * drop part of a text that it parses or prints. So nothing is committed or answered after that. */
#ifndef SITEPROF_INGEST_JSON_MEMORY_H
#define SITEPROF_INGEST_JSON_MEMORY_H

#include <stdbool.h>

/* Call it once, before any other use of Jansson. */
void json_memory_watch(void);

/* At the start of a request, or of a turn of background work. */
void json_memory_reset(void);

bool json_memory_ran_out(void);

/* A report is thousands of small pieces. Between these two calls, this thread makes the next report
 * from those of the last, which is much quicker than malloc(). */
void json_memory_keep_pieces(void);
void json_memory_free_pieces(void);

#endif
