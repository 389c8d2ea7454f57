/* One run's call tree as JSON, merged over its ranks (docs/api.md). */
#ifndef SITEPROF_ANALYSIS_EXPORT_TREE_H
#define SITEPROF_ANALYSIS_EXPORT_TREE_H

#include <jansson.h>

#include "analysis/export/export.h"

#define TREE_MOST_CALLS 3000 /* beside those that stand for the smaller ones */

struct tree_options {
    uint32_t run;         /* from 1 */
    const uint32_t *rank; /* NULL for all */
    bool raw;             /* with the frames inside libraries */
    bool all_threads;     /* their CPU time, in place of the main threads' time */
    bool gpu;             /* the time of the kernels and copies that they launched */
};

json_t *tree_to_json(struct exporter *exporter, const struct tree_options *options,
                     struct error *err);

#endif
