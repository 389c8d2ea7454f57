/* One text for a build, as traits and the answers about libraries have it: the linker's build id,
 * or failing that "content:" and the hash of the file. */
#ifndef SITEPROF_ANALYSIS_COMPARE_BUILD_H
#define SITEPROF_ANALYSIS_COMPARE_BUILD_H

#include <jansson.h>
#include <stdbool.h>

#include "analysis/report/page.h"

/* Of one of a report's `libraries`; "" if it has neither id. */
struct phrase build_of_library(const json_t *library);

bool build_is_by_content(const char *build);

/* With only so many of its digits. */
struct phrase build_shortened(const char *build, int digits);

#endif
