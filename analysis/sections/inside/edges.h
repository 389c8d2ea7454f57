/* The calls inside library calls, as one node's ranks of a run made them. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_INSIDE_EDGES_H
#define SITEPROF_ANALYSIS_SECTIONS_INSIDE_EDGES_H

#include "analysis/core/records.h"

/* `caller` called `callee` inside the library call `call`; all are the catalog's functions. */
struct inner_edge {
    uint32_t call;
    uint32_t callee;
    uint32_t caller;
    uint32_t depth;    /* the least at which it was seen, in frames with a name */
    uint64_t total_us; /* of the callee's outermost frames, so that recursion counts once */
    uint64_t self_us;
};

/* A run's first process on a node has the edges of them all. */
struct inner_edges {
    struct inner_edge *items;
    size_t count;
};

int inner_edges_digest(struct analysis *analysis, const struct node_digestion *digestion);

/* Sorts by call, callee and caller, and adds up those that are alike. Returns how many are left. */
size_t inner_edges_fold(struct inner_edge *edges, size_t count);

static inline struct inner_edges *inner_edges_of(const struct process_record *process)
{
    return process_data(process, SECTION_INSIDE);
}

#endif
