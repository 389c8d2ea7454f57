/* What the analysis found in a job, as plain data. docs/report.md defines the figures.
 *
 * Times are seconds unless they end in _us. A figure that was not measured is NAN. Texts are
 * printable and never NULL unless a comment says so. All of it belongs to the analysis. */
#ifndef SITEPROF_ANALYSIS_CORE_JOB_H
#define SITEPROF_ANALYSIS_CORE_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/limits.h"
#include "common/site/rules.h"
#include "profile.pb-c.h"

/* One figure across a run's reported ranks. A tie goes to the lowest rank. */
struct spread {
    double min;
    double mean;
    double max;
    uint32_t min_rank;
    uint32_t max_rank;
};

struct imbalance {
    double seconds;
    double pct;
    double noise_s; /* what sampling alone would show of even work */
    double noise_pct;
};

struct ending {
    Ending kind;
    uint32_t code; /* the exit status or the signal */
};

/* Hardware counters, by PAPI's names. */
struct counts {
    size_t count;
    const char *names[LIMIT_COUNTERS];
    double values[LIMIT_COUNTERS];
    double seconds; /* for which they counted */
};

/* Each is NAN if `counts` is NULL or lacks the events. */
double counts_ipc(const struct counts *counts);
double counts_gflops(const struct counts *counts);

struct rank_row {
    uint32_t rank;
    uint32_t process; /* its index in the profile of that step and node */
    const char *node;
    uint32_t step_id;
    uint32_t threads; /* that did real work; at least 1 */
    double elapsed_s;

    /* The main thread's time. These four add up to the self times of its functions. */
    double compute_s; /* on a CPU, outside MPI and I/O */
    double mpi_s;
    double io_s;
    double idle_s; /* blocked, outside MPI and I/O */

    double core_wait_s; /* the main thread's, charged to no function */
    double blocked_s;   /* the main thread's, in any function */

    double cpu_s; /* all threads, as are the next two */
    double user_s;
    double system_s;
    double peak_rss_kib;
    struct ending ending;

    double spin_s; /* all threads' CPU time in OpenMP's runtime */
    double read_bytes;
    double written_bytes;
    const char *cpus;            /* as "0-3,8", or "" */
    const struct counts *counts; /* or NULL */

    const char *mpi_call;   /* where it spent most of its MPI time, or NULL */
    const char *mpi_caller; /* what made that call for most of the time, or NULL */
};

struct function_row {
    const char *name;
    const char *library; /* a file's name; "" for code in no file and for time at no known place */
    enum group group;
    struct spread self_s;
    struct spread total_s;
    struct imbalance imbalance; /* of self_s */
    double blocked_s;           /* the part of self_s.mean that was spent blocked */
    double all_threads_cpu_s;   /* self time on a CPU, summed over all threads and ranks */
    double other_threads_cpu_s; /* the part of that outside the main threads */

    /* In the order of the run's rank_rows. Both are NULL for the lightest functions of a run that
     * has more than RUN_MAX_CELLS functions times ranks. */
    float *self_by_rank;
    float *total_by_rank;

    const struct spread *calls; /* NULL unless mode full counted them */
};

#define RUN_MAX_CELLS 12000000

struct group_row {
    enum group group;
    struct spread self_s;
    struct imbalance imbalance;
};

struct finding {
    enum finding_kind kind;
    const char *id;
    char text[1024];
    double saving_s; /* NAN if it frees cores, and saves no time */
    double saving_core_s;
};

enum verdict {
    VERDICT_TOO_SHORT,
    VERDICT_UNKNOWN, /* a GPU may be doing the work */
    VERDICT_COMPUTE,
    VERDICT_MPI,
    VERDICT_IO,
    VERDICT_IDLE,
};

/* The main threads' time in `callee` and below it, when `caller` called it. */
struct call_row {
    const char *caller;
    const char *callee;
    enum group group; /* the callee's */
    bool from_interpreter;
    double mean_s;
};

/* The nth working thread of each rank that has one. The main thread is the first. */
struct thread_row {
    uint32_t ranks;
    const char *function; /* in which it was busiest, or "" */
    struct spread work_s; /* on a CPU, outside OpenMP's runtime */
    double spin_s;        /* these three are means */
    double blocked_s;
    double core_wait_s;
};

/* The OpenMP regions of one function: the work of the mean and of the busiest thread, each
 * averaged over the ranks. */
struct region_row {
    const char *name;
    double mean_s;
    double max_s;
    struct imbalance imbalance;
};

/* A region that the program named. The spreads are of the main threads' elapsed time. */
struct named_region_row {
    const char *name;
    struct spread calls;
    struct spread total_s;
    struct spread self_s;
    struct imbalance imbalance; /* of total_s; it is timed, so there is no noise */
    double other_threads_calls; /* these two are sums */
    double other_threads_s;
};

/* All threads' CPU time in a line. The last three fields are for inlined code, else "" and 0. */
struct line_row {
    double cpu_s;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t call_line;
    const char *call_file;
    const char *inlined; /* "inner < outer" */
};

/* One build of a program or library that was on a sampled stack. */
struct library_row {
    const char *name; /* of the file */
    const char *path;
    const char *build_id; /* in hex, or "" */
    double cpu_s;         /* all threads' time in its own code, whoever called it */
};

struct node_row {
    const char *name;
    uint32_t ranks;
    double cpus;         /* allocated */
    double peak_rss_kib; /* of all the step's processes at once */
    double memory_limit_kib;
    double limited_peak_kib; /* the most that counted against the limit */
    double power_w;
};

/* The CPUs that had the most runnable threads for their number. */
struct crowding {
    double waiting_share; /* 0 if none had too many */
    const char *node;
    const char *cpus;
    uint32_t cpu_count;
    uint32_t allocated_cpus;
    uint32_t ranks;
    uint32_t threads;
};

/* A frame in the tree of latest stacks. Its callees follow it, one deeper. */
struct stack_row {
    const char *function;
    const char *ranks; /* as "0-3,8"; a long list ends in "..." */
    uint32_t count;
    uint32_t depth;
};

struct crash {
    uint32_t signal;
    const char *frames;   /* outermost first, each ended by a newline */
    struct line_row line; /* of the innermost; its `line` is 0 if not known */
};

/* One slice of a run, across the ranks that lived in it. */
struct timeline_row {
    uint32_t ranks;
    const char *function; /* that led in the most ranks, or "" */
    struct spread compute_pct;
    struct spread mpi_pct;
    struct spread io_pct;
    struct spread idle_pct;
    struct spread rss_kib;
    struct spread read_kib;
    struct spread written_kib;
};

struct quality {
    uint64_t samples;
    uint64_t blocked_samples;
    uint64_t samples_dropped;
    uint64_t stacks_cut;
    uint64_t threads_not_sampled;
    double rate_hz; /* reached: samples per second of CPU time */
    uint32_t asked_rate_hz;
    uint32_t lowest_rate_hz;
    double share_error_pct; /* points that a share may be off, at 95% confidence */
};

struct run {
    const char *program;
    const char *command;
    const char *launch;      /* "" without a launcher */
    const char *mpi_library; /* a path, or "" */
    const char *cpu_model;
    const char *kernel;
    const char *workload;    /* "tag:" and the user's tag, else the fingerprint */
    const char *fingerprint; /* of its arguments and inputs; "" if not known */
    const char *modules;     /* that were loaded, with colons between them */
    bool uses_mpi;
    bool forked; /* its ranks are the worker processes that another run forked */

    uint32_t ranks; /* reported and missing */
    uint32_t ranks_reported;
    uint32_t nodes;
    uint32_t threads; /* the most of any rank */
    uint64_t start_us;
    uint64_t end_us;
    double elapsed_s;
    double net_elapsed_s;       /* less the wait for a core */
    double cpu_s;               /* core-seconds used */
    double other_threads_cpu_s; /* the part of that outside the main threads */
    double allocated_core_s;
    struct ending ending; /* the most telling of its ranks' */
    uint32_t ending_rank;

    /* Means over the ranks. time_s is the sum of the next four, and the base of every share. */
    double time_s;
    double compute_s;
    double mpi_s;
    double io_s;
    double idle_s;
    double core_wait_s;

    struct spread peak_rss_kib;
    struct spread useful_s;     /* time outside MPI */
    struct imbalance imbalance; /* of useful_s */
    double load_balance;        /* POP's efficiencies, from 0 to 1 */
    double communication_efficiency;
    double parallel_efficiency;
    struct quality quality;

    struct rank_row *rank_rows;     /* ranks_reported of them, by rank */
    struct function_row *functions; /* by mean self time, largest first */
    size_t function_count;
    struct group_row groups[GROUP_COUNT]; /* those that took time, largest first */
    size_t group_count;
    struct finding *findings; /* by saving, largest first */
    size_t finding_count;
    enum verdict verdict;
    bool healthy;

    struct call_row *calls; /* largest first, as are the lines and the regions */
    size_t call_count;
    struct line_row *lines;
    size_t line_count;
    struct region_row *regions;
    size_t region_count;
    struct library_row *libraries; /* largest first */
    size_t library_count;

    struct named_region_row *named_regions; /* by mean total time, largest first */
    size_t named_region_count;
    double region_calls_dropped;
    double region_calls_unmatched;
    struct spread stopped_s; /* for which the program stopped sampling; outside time_s */
    double stopped_cpu_s;    /* the part of cpu_s that it used meanwhile */

    struct thread_row *thread_rows; /* none unless a rank has several */
    size_t thread_row_count;
    uint32_t working_threads;    /* of all ranks */
    uint32_t team_size;          /* the most threads that share work in one rank */
    struct region_row workers;   /* without OpenMP: the threads that do the same thing */
    double serial_s;             /* a main thread's mean work outside OpenMP's regions */
    const char *serial_function; /* NULL if there is none */
    double spin_core_s;
    double runnable_core_s;      /* on a CPU or waiting for one */
    double matrix_cpu_s;         /* under BLAS's level 3 routines */
    double reference_blas_cpu_s; /* in those routines themselves */

    struct node_row *node_rows; /* `nodes` of them, by name */
    struct crowding crowding;
    uint32_t threads_per_core; /* 0 if not known */
    const char *gpu_library;   /* a path, or "" */
    double read_bytes;
    double written_bytes;
    double io_calls;
    double energy_j;
    bool energy_of_whole_nodes;
    struct counts counts; /* summed over ranks_counted */
    uint32_t ranks_counted;
    NoCounters no_counters;

    struct stack_row *stacks;
    size_t stack_count;
    bool stacks_cut;           /* some branches were left out */
    const struct crash *crash; /* the first one, or NULL */
    const struct rank_row *crash_row;
    uint32_t ranks_crashed;

    struct timeline_row *timeline;
    size_t timeline_count;
    double slice_s;

    bool full;                     /* its mode; see traffic.h for the next two */
    const struct traffic *traffic; /* NULL without MPI, or in mode lite */
    const struct file_io *file_io; /* NULL if not counted */
};

/* The parts of cpu_s and of elapsed_s that the samples cover. */
static inline double run_sampled_cpu_s(const struct run *run)
{
    return run->cpu_s - run->stopped_cpu_s;
}

static inline double run_sampled_elapsed_s(const struct run *run)
{
    return run->elapsed_s - run->stopped_s.min;
}

/* The node that came nearest to its memory limit, or NULL if none has one. */
const struct node_row *run_fullest_node(const struct run *run);

struct step_row {
    uint32_t id;
    uint32_t nodes;
    uint32_t nodes_reported;
    uint32_t nodes_final;
};

/* The processes of one program that could not be sampled, for one reason. */
struct unsampled_row {
    const char *program;
    NotSampled reason;
    uint64_t processes;
    double cpu_s;
};

struct job {
    const char *cluster;
    uint32_t id; /* 0 for `siteprof run` */
    uint32_t restart_count;
    uint32_t array_job_id; /* 0 outside a job array */
    uint32_t array_task_id;
    uint32_t uid;
    const char *user;
    const char *name;
    const char *mode;
    bool one_step; /* the analysis was restricted to steps[0] */

    uint64_t start_us;
    uint64_t end_us;
    const char *state; /* Slurm's word if a node heard it, else RUNNING, COMPLETED or FAILED */
    struct ending ending;
    uint32_t nodes;           /* that reported */
    uint32_t nodes_allocated; /* 0 if not known, as is script_cpus */
    uint32_t nodes_used;      /* ran the script, or may have done some work */
    uint32_t script_cpus;     /* allocated on the script's node */
    bool complete;
    uint64_t ranks_missing;
    uint64_t profiles_unreadable;
    uint64_t
        profiles_failed; /* steps' nodes that could not profile; the first one's reason follows */
    const char *problem;
    const char *problem_node;
    uint64_t processes_lost;
    uint64_t collector_restarts;

    double cpu_s;       /* of runs, other processes and those not sampled */
    double other_cpu_s; /* of shells, launchers and other processes that are in no run */
    uint64_t other_processes;
    double overhead_cpu_s;
    double overhead_pct; /* of cpu_s */

    struct run *runs; /* by cpu_s, largest first */
    size_t run_count;
    struct step_row *steps; /* by id */
    size_t step_count;
    struct unsampled_row *unsampled; /* by cpu_s, largest first */
    size_t unsampled_count;
};

#endif
