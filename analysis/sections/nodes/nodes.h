/* A run's nodes, with their cores, memory and power. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_NODES_NODES_H
#define SITEPROF_ANALYSIS_SECTIONS_NODES_NODES_H

#include "analysis/core/job.h"

struct node_row {
    const char *name;
    uint32_t ranks;
    double cpus;         /* allocated */
    double peak_rss_kib; /* of all the step's processes at once */
    double memory_limit_kib;
    double limited_peak_kib; /* the most that counted against the limit */
    double power_w;
};

struct nodes {
    struct node_row *rows; /* by name */
    uint32_t count;
    uint32_t threads_per_core; /* 0 if not known */
    double allocated_core_s;
    bool power_of_whole_nodes; /* else of the processors and their memory */
};

static inline const struct nodes *nodes_of(const struct run *run)
{
    return run->sections[SECTION_NODES];
}

/* NULL if the run was not on that node. */
const struct node_row *nodes_find(const struct nodes *nodes, const char *name);

/* The node that came nearest to its memory limit, or NULL if none has one. */
const struct node_row *nodes_fullest(const struct nodes *nodes);

struct process_record;

/* The most that counted against its memory limit while a process lived; NAN if not measured. */
double nodes_limited_peak_kib(const struct process_record *process);

extern const struct section_text nodes_text;

#endif
