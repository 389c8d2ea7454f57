/* What may differ between comparable runs, and so may explain a change: builds, modules, the kernel
 * and the nodes. A run's traits are a JSON object of texts, under keys such as "kernel" and
 * "library libm.so.6". They are stored, so the keys must stay as they are. */
#ifndef SITEPROF_ANALYSIS_COMPARE_TRAITS_H
#define SITEPROF_ANALYSIS_COMPARE_TRAITS_H

#include <jansson.h>

/* The one trait that varies from run to run as a rule. */
#define TRAIT_NODES "nodes"

/* `job` is the report's. NULL if memory runs out, here and below. */
json_t *traits_of_run(const json_t *job, const json_t *run);

/* `before` and `after` are lists of traits, one for each run. Returns a list of {kind, name,
 * before, after} for what most runs after have and few before had, or the reverse, likeliest cause
 * first. `suspect` is the file that holds the function to blame, or NULL. */
json_t *traits_differences(const json_t *before, const json_t *after, const char *suspect);

#endif
