/* Says whose a function of R's is. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SOURCES_R_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_SOURCES_R_NAMES_H

#include "sampler/collector/symbols/symbolizer.h"
#include "sampler/interpreters/target.h"

/* Returns as source_function() does. */
uint32_t r_function(struct state *state, const struct loader *loader,
                    const struct source_function *function, uint32_t line);

#endif
