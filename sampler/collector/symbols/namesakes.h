/* The functions of a file that only a serial number tells apart, as gfortran's inner.0 and inner.1.
 * Start from {0}. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMESAKES_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_NAMESAKES_H

#include "sampler/collector/symbols/symbol_table.h"

struct namesakes {
    symbol_names names; /* one for each stem that has several serial numbers, in order */
    bool listed;
};

/* A clone is no namesake: inner.1 and inner.1.isra.0 are for inner.0, but inner.0.cold is not. */
bool namesakes_include(struct namesakes *namesakes, const struct symbol_table *table,
                       const char *symbol);
void namesakes_release(struct namesakes *namesakes);

#endif
