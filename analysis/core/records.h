/* What the analysis keeps of each upload, and the stages that lead from uploads to a job.
 * Private to analysis/. A stage returns -1 only for lack of memory. */
#ifndef SITEPROF_ANALYSIS_CORE_RECORDS_H
#define SITEPROF_ANALYSIS_CORE_RECORDS_H

#include "analysis/core/catalog.h"
#include "analysis/core/delegation.h"
#include "analysis/core/function_times.h"
#include "analysis/core/job.h"
#include "analysis/core/stats.h"
#include "common/base/arena.h"
#include "common/base/bounds.h"
#include "common/base/vector.h"
#include "common/format/upload.h"

#define ANALYSIS_OUT_OF_MEMORY "out of memory for a job's analysis"

/* The rest of a function's time, which is all zero in a process that has one thread and never
 * blocks. */
struct function_rest {
    float blocked_s;           /* the rank's */
    float other_threads_cpu_s; /* as measured */
};

/* A process's part of its run's quality. */
struct sample_counts {
    uint64_t samples;
    uint64_t blocked_samples;
    uint64_t samples_dropped;
    uint64_t stacks_cut;
    uint32_t threads_not_sampled;
};

struct process_record {
    const struct node_record *node;
    const struct process_record *parent; /* its nearest listed ancestor, or NULL */
    const struct process_record *owner;  /* for a worker, the process that it works for */
    struct process_record *leader;       /* see node_digestion; itself if it follows none */
    uint32_t led;                        /* processes whose leader it is */
    uint32_t tasks;                      /* that it stands for; 1 unless they were brief */
    double lives_s;                      /* the sum of theirs */
    uint64_t shape;                      /* of its command */
    const char *program;
    const char *command;
    const char *launch; /* NULL without a launcher */
    const char *mpi_library;
    const char *gpu_library;
    Launcher launcher;
    uint32_t launch_ranks;
    NotSampled not_sampled;
    OutsideRefusal refusal;
    bool task;
    bool plumbing;
    bool crashed;
    bool spawned; /* a worker that is no mere fork of its owner */
    uint64_t start_us;
    uint64_t end_us;

    struct rank_row row;
    float group_s[GROUP_COUNT];
    struct function_times times;
    struct function_rest *rests; /* one for each of the times; NULL if all are zero */
    float *main_cpu_s;           /* likewise; NULL if the rank's time is the main thread's */
    struct sample_counts quality;
    uint64_t rank_samples; /* that its time rests on */
    double sampled_cpu_s;
    struct delegation delegation;

    /* Set while processes are sorted into runs. */
    size_t pass;         /* equal for those of one launch and program that ran together */
    size_t candidate;    /* the number of the run that it may be in; 0 for none */
    uint32_t led_in_run; /* how many of `led` are in the same run as itself */
    struct run *run;     /* NULL if it is in none */
};

/* A section's structs for the processes of a node. */
struct section_array {
    char *items;
    size_t item_size;
    size_t count; /* the last stands for all further processes too */
};

/* One snapshot of one step on one node. */
struct node_record {
    Upload upload; /* without the profile */
    bool unreadable;
    const char *cpu_model;
    const char *kernel;
    uint32_t rate_hz;
    uint32_t lowest_rate_hz;
    uint32_t collector_restarts;
    uint32_t threads_per_core;
    uint32_t online_cpus;
    uint32_t job_nodes;
    uint32_t job_cpus;
    bool tells_kin;
    uint64_t processes_lost;
    uint64_t brief_processes;
    double brief_cpu_s;  /* with the next */
    double unseen_cpu_s; /* what the kernel counted of the tasks beyond all that was seen */
    double overhead_cpu_s;
    struct process_record *processes;
    size_t process_count;
    struct section_array sections[SECTION_COUNT];
};

struct analysis {
    const struct rules *rules;
    struct catalog *catalog;
    struct arena arena;
    VECTOR(struct node_record *) added;
    VECTOR(uint32_t) scratch; /* a zero for each function of the catalog */
    uint32_t only_step;

    /* Set by analysis_finish(): the snapshots that count, by step and node, and their processes. */
    struct node_record **nodes;
    size_t node_count;
    struct process_record **processes;
    size_t process_count;
    void *prepared[SECTION_COUNT]; /* what each section worked out for the whole job, if anything */
    struct job job;
};

/* Room for a number beside each function, which the borrower leaves zeroed. NULL without memory. */
uint32_t *analysis_scratch(struct analysis *analysis);

/* A process on its way into its record. Its times are known by then. */
struct digestion {
    const NodeProfile *profile;
    const struct charged_call *calls;
    const ProfileProcess *process;
    struct process_record *record;
};

/* The same for a node, once its processes have their records. */
struct node_digestion {
    const NodeProfile *profile;
    const struct charged_call *calls;
    struct node_record *node;
    const struct led_stacks *leaders;
    size_t leader_count;
};

/* digest.c: adds a record of the upload to `added`. */
int digest_upload(struct analysis *analysis, const Upload *upload, const NodeProfile *profile);

/* times.c: fills in the time by function and by group of each process but plumbing. */
int times_of_node(struct analysis *analysis, const struct node_digestion *digestion);

/* A section's own struct for that process. */
static inline void *process_data(const struct process_record *process, enum section_id section)
{
    const struct section_array *array = &process->node->sections[section];

    return array->items + lesser(process->row.process, array->count - 1) * array->item_size;
}

/* Whether what it has for all its followers is true of its run. */
static inline bool leads_within_run(const struct process_record *process)
{
    return process->led_in_run == process->led;
}

/* clocks.c: moves the times of nodes whose clocks are far off, before anything compares them. */
int clocks_align(struct analysis *analysis);

/* script.c: sets `program`, and tells a script's workers and helpers. */
void script_identify(struct catalog *catalog, const ProfileProcess *process,
                     struct process_record *record);

/* pairing.c: sets `pass` in the processes of one launch and program, which are sorted by rank and
 * age. `by_order` pairs each rank's nth with the others' nth, whatever they did. */
void pairing_find_passes(struct process_record **processes, size_t count, bool by_order);

/* concurrency.c: sets the run's width. */
int concurrency_measure(struct run *run);

/* kinship.c: sets each run's parent and, if asked, whether it is a dispatcher; and puts the runs in
 * order. */
void kinship_order_runs(struct job *job, bool find_dispatchers);

/* coupling.c: sets each run's next_coupled, once they are in order. */
int coupling_link_runs(struct job *job);

/* grouping.c: sorts the processes into the job's runs, and counts the missing ranks. */
int grouping_form_runs(struct analysis *analysis);

/* While runs are merged: a process of that rank of a launch, whatever its program; or NULL. */
const struct process_record *grouping_find_rank(const struct analysis *analysis, const char *launch,
                                                uint32_t rank);

/* run.c: fills in a run of which only `processes`, the counts of ranks, `kind` and `launch_size`
 * are set. */
int run_merge(struct analysis *analysis, struct run *run);

/* run.c: a copy of the run's list of processes, which the caller frees. NULL without memory. */
struct process_record **run_sorted_processes(const struct run *run,
                                             int (*order)(const void *, const void *));

/* functions.c */
int functions_merge(struct analysis *analysis, const struct sampling *sampling, struct run *run);

/* The step that lasts as long as the job, and runs on its first node alone. */
static inline bool is_script_step(uint32_t step_id)
{
    return step_id == STEP_BATCH || step_id == STEP_INTERACTIVE;
}

/* steps.c: the job's steps, and its allocation. */
int steps_list(struct analysis *analysis);

/* failures.c: once the steps and the CPU time are known. */
void failures_find(struct analysis *analysis);

/* summary.c: all of the job but its runs. */
int summary_of_job(struct analysis *analysis);

/* findings.c: judges the runs, once all else is known. */
int findings_raise(struct analysis *analysis);

#endif
