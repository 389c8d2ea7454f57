/* What both formats show of a trace in the same way. */
#ifndef SITEPROF_CLI_TRACE_VIEW_H
#define SITEPROF_CLI_TRACE_VIEW_H

#include "analysis/report/page.h"
#include "cli/trace/trace.h"

struct phrase view_process_name(const struct trace_process *process);
struct phrase view_track_name(const struct track *track);

/* The indexes of its tracks by thread, each one's MPI calls first. The caller frees them. */
uint32_t *view_order_tracks(const struct trace_process *process);

/* How many of the track's marks from `first` on are that call's. */
size_t view_count_marks(const struct track *track, size_t first, uint32_t call);

typedef void slice_visitor(void *context, bool enters, uint32_t function, uint64_t time_ns);

/* Turns samples into slices that nest: a function lasts while one sample after another has it. */
void view_slices(const struct trace *trace, const struct track *track, slice_visitor *visit,
                 void *context);

#endif
