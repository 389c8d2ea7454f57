/* What a job's whole script needs of its allocation. Advice on what to ask Slurm for rests on this
 * and never on one run, since the same request must serve every step. */
#ifndef SITEPROF_ANALYSIS_FINDINGS_DEMAND_H
#define SITEPROF_ANALYSIS_FINDINGS_DEMAND_H

#include "analysis/core/records.h"
#include "analysis/findings/spans.h"

/* How much of the script the profiles show. */
enum sight {
    SIGHT_GAPS,    /* something ran whose use of cores is not known */
    SIGHT_STEPS,   /* some steps, but not the script around them */
    SIGHT_SO_FAR,  /* it still runs */
    SIGHT_STOPPED, /* something failed, and may have been about to need more */
    SIGHT_WHOLE,
};

struct demand {
    enum sight sight;
    const Upload *script; /* has what the job asked for; NULL without a script */
    bool lacks_steps;     /* the script started some of which there is no profile */
    bool uses_gpu;
    bool srun_sets_cpus; /* these two: an srun has an option of its own for it */
    bool srun_sets_memory;

    uint32_t threads_per_core; /* at least 1 */
    double cpus;               /* allocated on the nodes that did work; NAN if not known */
    double node_size;          /* CPUs of its smallest node; NAN if not known */

    struct spans busy; /* the cores that it kept busy, over time */
    double cores;      /* the most of that */

    /* The least request with which every step starts, and each working thread has a core. */
    uint32_t nodes;
    uint32_t tasks;
    uint32_t cpus_per_task;

    /* Upper bounds of the memory in use; NAN unless all of it was measured. */
    double node_kib; /* on any node at once */
    double cpu_kib;  /* for each allocated CPU, of a node or of a step */
};

/* Fails for lack of memory. The demand is to be released in either case. */
int demand_measure(const struct analysis *analysis, struct demand *demand);
void demand_release(struct demand *demand);

/* sight.c: sets `sight`, and the fields up to `threads_per_core`. */
void demand_survey(const struct analysis *analysis, struct demand *demand);

/* Whether a process used too little to matter, or was gone too soon to tell. */
bool demand_is_slight(const struct job *job, const struct process_record *process);

#endif
