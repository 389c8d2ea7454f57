/* A report shows a loop as one run, but each of its launches has a workload and a time of its own.
 */
#ifndef SITEPROF_ANALYSIS_COMPARE_LAUNCH_H
#define SITEPROF_ANALYSIS_COMPARE_LAUNCH_H

#include <jansson.h>

/* One of the loop's `launches` as a run by itself, as far as series and traits read one. The caller
 * releases it. NULL if memory runs out. */
json_t *launch_as_run(const json_t *loop, size_t index);

/* For a loop whose launches all have one workload, their mean as a run by itself; else `run`.
 * Released likewise. */
json_t *launch_mean_as_run(const json_t *run);

#endif
