/* Where mode trace left a run's events, and how many it kept. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TRACE_TRACE_H
#define SITEPROF_ANALYSIS_SECTIONS_TRACE_TRACE_H

#include "analysis/core/job.h"

/* The files of one step on one node. The job's user may have made all of it up. */
struct traced_node {
    const char *node;
    const char *folder;
    const char *problem; /* "" if there was none */
    uint64_t id;
    uint64_t bytes;
    uint64_t limit_bytes;
    bool limit_reached;
    const struct run *counted_for; /* while runs are merged */
};

/* NULL if the process has nothing in a trace. */
const struct traced_node *trace_files_of(const struct process_record *process);

extern const struct section_text trace_text;

#endif
