/* What bounds a run, and whether it has earned being called healthy. */
#ifndef SITEPROF_ANALYSIS_FINDINGS_VERDICT_H
#define SITEPROF_ANALYSIS_FINDINGS_VERDICT_H

#include "analysis/core/job.h"

enum verdict verdict_of(const struct run *run);

/* Once every run has its findings: sets `healthy` and `unjudged`, in the runs and in the job.
 * `lacks_steps` says that the script started some of which there is no profile. */
void health_judge(struct job *job, bool lacks_steps);

#endif
