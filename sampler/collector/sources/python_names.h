/* Gives a function of Python's the name by which its users know it, and says whose it is. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SOURCES_PYTHON_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SOURCES_PYTHON_NAMES_H

#include "sampler/collector/symbols/symbolizer.h"
#include "sampler/interpreters/target.h"

/* Returns as source_function() does. `loader` is the process that ran it. */
uint32_t python_function(struct state *state, const struct loader *loader,
                         const struct source_function *function, uint32_t line);

#endif
