/* Whether a change in a series' time can be laid to anything but the work. Where no input was seen,
 * the user may simply have run another case. */
#ifndef SITEPROF_ANALYSIS_COMPARE_EVIDENCE_H
#define SITEPROF_ANALYSIS_COMPARE_EVIDENCE_H

#include <jansson.h>
#include <stdbool.h>

/* Whether a run's workload rests on a tag or on the content of an input. */
bool evidence_of_same_work(const char *workload, const char *command, long long job_id);

/* Whether any of traits_differences() is a change of the software. `library` holds the function to
 * blame, or is "". */
bool evidence_of_other_software(const json_t *differences, const char *library);

#endif
