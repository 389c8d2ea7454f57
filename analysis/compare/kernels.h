/* A run's kernels, from its report's JSON, for comparing it with others. */
#ifndef SITEPROF_ANALYSIS_COMPARE_KERNELS_H
#define SITEPROF_ANALYSIS_COMPARE_KERNELS_H

#include <jansson.h>

/* Its rows of kernels; NULL unless they were timed from its start to its end. */
const json_t *compared_kernels(const json_t *run);

/* A comparison's rows; none unless both runs have kernels. A difference under `matters_s` is not
 * significant. */
json_t *kernels_compare(const json_t *a, const json_t *b, double matters_s);

#endif
