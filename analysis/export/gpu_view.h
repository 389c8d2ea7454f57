/* A node's profile seen as GPU time, so that every format can show it: each kernel is a call below
 * the stack that launched it, and each process has one thread, whose CPU time is those calls'. */
#ifndef SITEPROF_ANALYSIS_EXPORT_GPU_VIEW_H
#define SITEPROF_ANALYSIS_EXPORT_GPU_VIEW_H

#include "analysis/core/charge.h"
#include "common/base/arena.h"

/* Fills in `view`, which points into `profile` and `arena`. Returns its calls as charge_calls()
 * does. */
struct charged_call *gpu_view_make(NodeProfile *view, const NodeProfile *profile,
                                   struct catalog *catalog, struct arena *arena);

#endif
