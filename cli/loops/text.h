/* The answer of `siteprof loops` as text. */
#ifndef SITEPROF_CLI_LOOPS_TEXT_H
#define SITEPROF_CLI_LOOPS_TEXT_H

#include <jansson.h>
#include <stdbool.h>

/* `loops` are rows of the run's, with their `remarks` and `openmp`. */
void loops_print(const json_t *run, const json_t *loops, bool has_flags);

#endif
