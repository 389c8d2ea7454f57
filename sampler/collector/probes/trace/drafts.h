/* Gathers the next blocks of the trace, and turns them into parcels for its file. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_DRAFTS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_DRAFTS_H

#include "sampler/collector/core/state.h"
#include "sampler/collector/probes/trace/file.h"

struct timed_sample {
    uint32_t process;
    uint32_t thread;
    uint32_t call;
    bool blocked;
    bool counts; /* else it is only the rest of the wait that an earlier one saw */
    uint64_t time_ns;
    uint64_t span_ns;
};

/* Start from {0}. */
struct sample_draft {
    VECTOR(struct timed_sample) samples;
    uint32_t told[CORE_TABLES]; /* the rows of the state that the file has been given */
};

/* Whether the file lacks any samples or processes. */
bool sample_draft_has_news(const struct sample_draft *draft, const struct state *state);

/* A parcel of the samples and of what the state has gained. NULL for lack of memory, and then the
 * draft stays as it is. */
struct trace_parcel *sample_draft_pack(struct sample_draft *draft, const struct state *state);

/* Adds the calls to `*parcel`, which is made if it is NULL. Fails for lack of memory. */
int parcel_add_calls(struct trace_parcel **parcel, TraceCalls *calls, struct trace_share share);

#endif
