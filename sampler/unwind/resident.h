/* Whether a mapped file's pages can be read. Once a program's file is replaced on a network file
 * system, or cut short, a page that is not in memory raises SIGBUS. The program may never touch its
 * unwind data, so the walker must not be what kills it. */
#ifndef SITEPROF_SAMPLER_UNWIND_RESIDENT_H
#define SITEPROF_SAMPLER_UNWIND_RESIDENT_H

#include <stdbool.h>
#include <stddef.h>

bool resident_check(const void *at, size_t size);

/* An answer holds for the next few hundred calls of this, or until `resident_forget`. */
void resident_note_lookup(void);
void resident_forget(void);

#endif
