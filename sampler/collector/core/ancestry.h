/* Which process started which. A watch points to its parent's, which is earlier in the collector's
 * list. Once that has a row or is dropped, the number of a row takes the pointer's place. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_CORE_ANCESTRY_H
#define SITEPROF_SAMPLER_COLLECTOR_CORE_ANCESTRY_H

#include "sampler/collector/core/watch.h"

/* `by_pid` leads from ancestry_key() to the older watches, by their place in the list plus one. */
uint64_t ancestry_key(uint64_t pid_namespace, uint32_t pid);

/* The watch of its parent or, where that is a fork that has no file, of the next ancestor. */
struct watch *ancestry_find_parent(const struct collector *collector, const struct watch *watch,
                                   const struct map *by_pid);

/* The row of its nearest ancestor that has one, or 0. */
uint32_t ancestry_listed(const struct watch *watch);

/* That row, or the nearest above it that is not plumbing, or 0. */
uint32_t ancestry_skip_plumbing(const struct state *state, uint32_t process);

/* Its nearest ancestor that is not plumbing, if that and all between have no row. */
struct watch *ancestry_unlisted(const struct watch *watch);

/* Call before ended watches are dropped. */
void ancestry_let_go(const struct collector *collector);

#endif
