/* The processes that may form one run, on their way from grouping.c through farms.c. */
#ifndef SITEPROF_ANALYSIS_CORE_CANDIDATES_H
#define SITEPROF_ANALYSIS_CORE_CANDIDATES_H

#include <string.h>

#include "analysis/core/records.h"

struct candidate {
    struct process_record **members; /* in the order of the run's rows; the list is the arena's */
    size_t count;
    uint32_t missing;
    uint32_t launch_size;
    enum run_kind kind;
};

typedef VECTOR(struct candidate) candidate_list;

/* A total order, by when they started. */
static inline int order_by_age(const struct process_record *a, const struct process_record *b)
{
    return ORDER(a->start_us, b->start_us)
               ?: ORDER(a->row.step_id, b->row.step_id)
               ?: strcmp(a->row.node, b->row.node) ?: ORDER(a->row.process, b->row.process);
}

/* farms.c: replaces the many launches of one program by one candidate. */
int farms_fold(struct arena *arena, candidate_list *candidates);

#endif
