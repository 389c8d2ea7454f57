/* What the analysis keeps of each upload, and the stages that lead from uploads to a job.
 * Private to common/analysis/. A stage returns -1 only for lack of memory. */
#ifndef SITEPROF_COMMON_ANALYSIS_RECORDS_H
#define SITEPROF_COMMON_ANALYSIS_RECORDS_H

#include "common/analysis/arena.h"
#include "common/analysis/catalog.h"
#include "common/analysis/job.h"
#include "common/analysis/stats.h"
#include "common/buffer.h"

/* One function in one process. There is one for each, so they are kept small. */
struct function_time {
    uint32_t function;
    float self_s; /* these three are the main thread's */
    float total_s;
    float blocked_s;
    float other_threads_cpu_s;
};

struct process_record {
    const struct node_record *node;
    const struct process_record *forked_from; /* the first of its ancestors that was no fork */
    const char *program;
    const char *command;
    const char *launch; /* NULL without a launcher */
    const char *mpi_library;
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
    uint32_t rate_hz;
    uint32_t lowest_rate_hz;
    uint32_t collector_restarts;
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

/* cohorts.c: sorts the processes into the job's runs, and counts the missing ranks. */
int cohorts_form_runs(struct analysis *analysis);

/* run.c, functions.c, findings.c: merge a cohort into a run, and judge it. */
int run_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int functions_merge(struct analysis *analysis, const struct cohort *cohort,
                    const struct sampling *sampling, struct run *run);
int findings_raise(struct arena *arena, struct run *run);

/* summary.c: all of the job but its runs. */
int summary_of_job(struct analysis *analysis);

#endif
