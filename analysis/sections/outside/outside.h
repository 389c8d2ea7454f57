/* How much of a run was sampled from outside, by perf events, and why. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_OUTSIDE_OUTSIDE_H
#define SITEPROF_ANALYSIS_SECTIONS_OUTSIDE_OUTSIDE_H

#include <jansson.h>

#include "analysis/core/records.h"

struct outside_sampling {
    uint32_t processes;  /* that the sampler was not in */
    NotSampled obstacle; /* the first one's */
    OutsideRefusal refusal;
    double cpu_s; /* that such samples stand for */
};

static inline const struct outside_sampling *outside_of(const struct run *run)
{
    return run->sections[SECTION_OUTSIDE];
}

/* Once the process has been digested: whether the sampler was not in it. */
bool outside_is_alone(const struct process_record *process);

/* For the JSON. The cure is a sentence, or NULL. */
const char *outside_reason_name(NotSampled obstacle);
const char *outside_cure(OutsideRefusal refusal);

/* The `reason` of that object, in a few words. */
const char *outside_reason_text(const json_t *object);

extern const struct section_text outside_text;

#endif
