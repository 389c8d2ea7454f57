/* The process's own copy of what it counts, which a fork inherits. It changes only at the start and
 * under the loader's lock. */
#ifndef SITEPROF_SAMPLER_COUNTS_LISTING_H
#define SITEPROF_SAMPLER_COUNTS_LISTING_H

#include "sampler/call_counts.h"

extern struct listing listing;

void listing_add_wish(const char *text, size_t length);

/* These two return the index, or -1 if there is no room. A library that is loaded again, and its
 * functions, get the indexes that they had. */
int listing_add_file(const struct module *file);
int listing_add_function(struct counted_function function, const char *symbol);

/* These tell that something wished for found no room, and that a library may have gone unseen. */
void listing_note_overflow(void);
void listing_note_missed_library(void);

#endif
