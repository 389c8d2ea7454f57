/* The loader's list of files, also at times when this library cannot yet call libc. */
#ifndef SITEPROF_SAMPLER_HEAP_LINK_MAPS_H
#define SITEPROF_SAMPLER_HEAP_LINK_MAPS_H

#include <link.h>

#include "sampler/frame.h"

/* Whether this library has been relocated, and so may use libc and its threads' variables. */
bool link_maps_are_ready(void);

/* The program's, and this library's. Each is NULL if it cannot be found. */
const struct link_map *link_maps_first(void);
const struct link_map *link_maps_own(void);

/* Addresses that hold all of that file's code, given one of them. */
struct address_range link_map_code(const struct link_map *file, const void *function);

#endif
