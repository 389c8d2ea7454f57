/* The one analysis: merges the node profiles of a job into runs, with their figures and findings.
 * An analysis belongs to one thread at a time. */
#ifndef SITEPROF_ANALYSIS_CORE_ANALYSIS_H
#define SITEPROF_ANALYSIS_CORE_ANALYSIS_H

#include "analysis/core/job.h"
#include "common/format/upload.h"
#include "common/site/rules.h"

struct analysis;

/* `rules` must outlive it. */
struct analysis *analysis_create(const struct rules *rules, struct error *err);
void analysis_destroy(struct analysis *analysis);

/* Makes it ignore the uploads of every other step. Call it before adding any. */
void analysis_restrict_to_step(struct analysis *analysis, uint32_t step_id);

/* Takes one job's uploads in any order and keeps neither argument. Only the latest restart counts,
 * and of each step on each node only the latest snapshot. `profile` must be as sound as
 * profile_decode() leaves it, or NULL if it could not be read; upload->profile is not looked at.
 * Fails only for lack of memory. */
int analysis_add(struct analysis *analysis, const Upload *upload, const NodeProfile *profile,
                 struct error *err);

/* Decodes upload->profile and adds it. A damaged one is counted in profiles_unreadable. */
int analysis_add_upload(struct analysis *analysis, const Upload *upload, struct error *err);

/* Call it once, after the last upload; with none it fails. The job lasts as long as the analysis.
 */
const struct job *analysis_finish(struct analysis *analysis, struct error *err);

#endif
