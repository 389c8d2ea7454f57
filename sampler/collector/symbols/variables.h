/* Finds a variable in a file's symbol tables, exported or not. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_VARIABLES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_VARIABLES_H

#include <stdint.h>

/* Its address as the file's symbols count, or 0. It reads them all. */
uint64_t variable_find(int fd, const char *name);

#endif
