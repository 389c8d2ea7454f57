/* What the analysis keeps of each upload, and the stages that lead from uploads to a job.
 * Private to analysis/. A stage returns -1 only for lack of memory. */
#ifndef SITEPROF_ANALYSIS_CORE_RECORDS_H
#define SITEPROF_ANALYSIS_CORE_RECORDS_H

#include "analysis/core/catalog.h"
#include "analysis/core/job.h"
#include "analysis/core/stats.h"
#include "common/base/arena.h"
#include "common/base/buffer.h"

/* One function in one process. There is one for each, so they are kept small. */
struct function_time {
    uint32_t function;
    float self_s; /* these three are the main thread's */
    float total_s;
    float blocked_s;
    float other_threads_cpu_s;
};

struct thread_time {
    uint32_t index;
    uint32_t function; /* in which it was busiest; 0 for none */
    float work_s;
    float spin_s;
    float blocked_s;
    float core_wait_s;
};

struct region_time {
    uint32_t function;
    float mean_s; /* over the team's threads */
    float max_s;
};

/* The working threads of a process that has several. */
struct team {
    struct thread_time *threads;
    struct region_time *regions;
    uint32_t thread_count;
    uint32_t region_count;
    uint32_t size; /* of the threads that share work */
    struct region_time workers;
    float serial_s;
    uint32_t serial_function;
};

struct edge {
    uint32_t caller;
    uint32_t callee;
    uint64_t us;
};

/* What a process was given to work on; see ProfileProcess. */
struct given {
    const char *tag;
    const char *modules;
    uint64_t inputs_hash;
    uint64_t stdin_hash;
    bool stdin_unseen;
    const struct process_record *next_feeder;
};

struct process_record {
    const struct node_record *node;
    const struct process_record *forked_from; /* the first of its ancestors that was no fork */
    const char *program;
    const char *command;
    const char *launch; /* NULL without a launcher */
    const char *mpi_library;
    struct given *given; /* or NULL */
    uint32_t launch_ranks;
    NotSampled not_sampled;
    bool task;
    bool plumbing;
    uint64_t start_us;
    uint64_t end_us;

    struct rank_row row;
    double group_s[GROUP_COUNT];
    struct function_time *times;
    size_t time_count;
    struct quality quality; /* the counts alone */
    uint64_t main_samples;  /* on a CPU and blocked */
    double sampled_cpu_s;

    double stopped_s;
    double stopped_cpu_s;
    double region_calls_dropped;
    double region_calls_unmatched;
    struct named_time *named_times;
    size_t named_time_count;

    const char *gpu_library;
    const char *stack;   /* its latest, laid out like a crash's frames */
    struct crash *crash; /* NULL for none, as are the next two */
    struct team *team;
    struct timeline *timeline;
    uint32_t cpu_count;
    NoCounters no_counters;
    float runnable_s;
    float matrix_cpu_s;
    float reference_blas_cpu_s;
    float io_calls;
    float node_peak_kib;
    float memory_limit_kib;
    float limited_peak_kib;
    float node_power_w;

    const struct ledger_record *ledger; /* see ledgers.h; NULL outside mode full */

    /* Of all its run's processes on this node, if it is the first of them. */
    struct edge *edges;
    struct line_row *lines;
    struct library_row *libraries;
    uint32_t library_count;
    uint32_t edge_count;
    uint32_t line_count;

    /* Set while processes are sorted into runs. */
    size_t repeat; /* how often its rank had run the program before */
    size_t cohort; /* shared by the processes that may form one run; 0 for none */
    bool in_run;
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
    uint32_t job_nodes;
    bool power_of_whole_node;
    uint64_t processes_lost;
    uint64_t brief_processes;
    double brief_cpu_s;
    double overhead_cpu_s;
    struct process_record *processes;
    size_t process_count;
};

struct analysis {
    const struct rules *rules;
    struct catalog *catalog;
    struct arena arena;
    struct buffer added;   /* of pointers to struct node_record */
    struct buffer scratch; /* a zeroed uint32_t for each function of the catalog */
    uint32_t only_step;

    /* Set by analysis_finish(): the snapshots that count, by step and node, and their processes. */
    struct node_record **nodes;
    size_t node_count;
    struct process_record **processes;
    size_t process_count;
    const struct process_record *feeders; /* plumbing whose stdin was redirected */
    struct job job;
};

/* The processes that form one run, by rank. */
struct cohort {
    struct process_record **members;
    size_t count;
    uint32_t missing;
    bool forked;
};

/* Room for a number beside each function, which the borrower leaves zeroed. NULL without memory. */
uint32_t *analysis_scratch(struct analysis *analysis);

/* digest.c: boils an upload down to its record. */
struct node_record *digest_upload(struct analysis *analysis, const Upload *upload,
                                  const NodeProfile *profile);

/* times.c: fills in a process's time by function and by group. */
struct charged_call;
int times_of_process(struct analysis *analysis, const ProfileProcess *process,
                     const struct charged_call *calls, struct process_record *record);

/* A process on its way into its record. */
struct digestion {
    const NodeProfile *profile;
    const struct charged_call *calls;
    const ProfileProcess *process;
    struct process_record *record;
};

/* Each is in the file that its first word names. */
const char *script_name(struct catalog *catalog, const ProfileProcess *process);
int details_of_process(struct analysis *analysis, const struct digestion *digestion);
int threads_of_process(struct analysis *analysis, const struct digestion *digestion);
int timeline_of_process(struct analysis *analysis, const struct digestion *digestion);
int ledgers_of_process(struct analysis *analysis, const struct digestion *digestion);
int named_regions_of_process(struct analysis *analysis, const struct digestion *digestion);

/* `followers` leads from each process to the next with the same leader, or to 0. */
int callers_of_node(struct analysis *analysis, const NodeProfile *profile,
                    const struct charged_call *calls, const uint32_t *followers,
                    struct node_record *node);
int libraries_of_node(struct analysis *analysis, const NodeProfile *profile,
                      const uint32_t *followers, struct node_record *node);

/* cohorts.c: sorts the processes into the job's runs, and counts the missing ranks. */
int cohorts_form_runs(struct analysis *analysis);

/* run.c merges a cohort into a run, with the help of the others. */
int run_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int functions_merge(struct analysis *analysis, const struct cohort *cohort,
                    const struct sampling *sampling, struct run *run);
int resources_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int threads_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int callers_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int libraries_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int lines_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int stacks_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int ledgers_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int named_regions_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int timeline_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);

/* workload.c: the first is for a digest, and the second comes before any run is merged. */
int workload_of_process(struct analysis *analysis, const ProfileProcess *process,
                        struct process_record *record);
void workload_list_feeders(struct analysis *analysis);
void workload_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);

/* summary.c: all of the job but its runs. */
int summary_of_job(struct analysis *analysis);

/* findings.c: judges the runs, once all else is known. */
int findings_raise(struct analysis *analysis);

#endif
