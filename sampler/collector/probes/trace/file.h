/* The trace's file in the user's folder. Only a thread of its own touches that folder, so one that
 * hangs costs the trace and nothing else. The collector hands it blocks, and hears which of them
 * were written. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_FILE_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_TRACE_FILE_H

#include "common/base/vector.h"
#include "sampler/collector/probes/trace/folder.h"

/* What a block holds of one process. */
struct trace_share {
    uint32_t process;
    uint64_t samples;
    uint64_t calls;
    uint64_t messages;
};

struct trace_parcel {
    struct trace_parcel *next;
    struct buffer packed; /* a TraceBlock */
    bool is_mpi;
    VECTOR(struct trace_share) shares;
};

struct trace_file *trace_file_create(const struct trace_file_plan *plan);
void trace_file_destroy(struct trace_file *file);

/* Takes the parcel over. Once one is not written, no later one of its kind is. */
void trace_file_add(struct trace_file *file, struct trace_parcel *parcel);

/* Fills in the status, and returns the list of the parcels written since the last call. */
struct trace_parcel *trace_file_poll(struct trace_file *file, struct trace_file_status *status);

/* Waits until all is written. All waits together are short, and none is for a folder that hangs. */
void trace_file_await(struct trace_file *file);

/* Returns the next in its list. */
struct trace_parcel *trace_parcel_destroy(struct trace_parcel *parcel);

#endif
