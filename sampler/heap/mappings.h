/* The anonymous mappings that the program made itself. Unlike a block, a mapping may go in parts.
 * All but the first of these need the tracker's lock. */
#ifndef SITEPROF_SAMPLER_HEAP_MAPPINGS_H
#define SITEPROF_SAMPLER_HEAP_MAPPINGS_H

#include "sampler/heap/share.h"

bool mappings_exist(void);

/* The range must be free. Fails if there is no room. One with an empty share is kept while there
 * are few, only so that it is known to be anonymous if it grows. */
bool mappings_add(struct address_range range, const struct share *share, uint64_t birth);

bool mappings_have(uintptr_t address);

/* Cuts the range out of those that were born by `latest_birth`, and hands over what goes. Fails if
 * there was no room for what stays. */
bool mappings_cut(struct address_range range, uint64_t latest_birth,
                  void (*release)(const struct share *share));

/* For a fork's child. */
void mappings_forget(void);

#endif
