/* What the analysis found in a job, as plain data. docs/report.md defines the figures.
 *
 * Times are seconds unless they end in _us. A figure that was not measured is NAN. Texts are
 * printable and never NULL unless a comment says so. All of it belongs to the analysis. */
#ifndef SITEPROF_ANALYSIS_CORE_JOB_H
#define SITEPROF_ANALYSIS_CORE_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/core/activity.h"
#include "analysis/core/catalog.h"
#include "analysis/core/section_list.h"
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

struct rank_row {
    uint32_t rank;
    uint32_t process; /* its index in the profile of that step and node */
    const char *node;
    uint32_t step_id;
    uint32_t threads; /* that did real work; at least 1 */
    double elapsed_s;

    double activity_s[ACTIVITY_COUNT]; /* the main thread's */
    double core_wait_s;                /* the main thread's, charged to no function */
    double blocked_s;                  /* the main thread's, in any function */

    double waiting_s; /* the part of ACTIVITY_BLOCKED that may be a wait for other ranks */

    double cpu_s; /* all threads, as are the next two */
    double user_s;
    double system_s;
    double peak_rss_kib;
    struct ending ending;

    const char *mpi_call;   /* where it spent most of its MPI time, or NULL */
    const char *mpi_caller; /* what made that call for most of the time, or NULL */
};

struct function_row {
    uint32_t number; /* in the catalog */
    const char *name;
    const char *library; /* a file's name; "" for code in no file and for time at no known place */
    enum group group;
    enum origin origin;
    struct spread self_s;
    struct spread total_s;
    struct imbalance imbalance; /* of self_s */
    double blocked_s;           /* the part of self_s.mean that was spent blocked */
    double all_threads_cpu_s;   /* self time on a CPU, summed over all threads and ranks */
    double other_threads_cpu_s; /* the part of that outside the main threads */
    bool has_callees;           /* on some rank its total time is not its self time */

    const struct spread *calls; /* NULL unless they were counted */
    bool calls_may_be_short;
};

/* Beyond so many functions times ranks, the lightest functions have no times by rank. */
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
    double saving_gpu_s; /* 0 unless it is about GPUs */
};

enum verdict {
    VERDICT_TOO_SHORT,
    VERDICT_UNKNOWN, /* the time has no place, or a GPU or other threads may be doing the work */
    VERDICT_COMPUTE,
    VERDICT_MPI,
    VERDICT_IO,
    VERDICT_IDLE,
    VERDICT_GPU,
    VERDICT_HOST, /* its GPUs wait for it */
};

/* Why much of a run could not be judged. */
enum unjudged {
    UNJUDGED_UNNAMED,
    UNJUDGED_UNPLACED,
    UNJUDGED_THREADS,  /* that were not sampled */
    UNJUDGED_RANKS,    /* that are missing */
    UNJUDGED_PROGRAMS, /* of its job, that were not sampled */
    UNJUDGED_NODES,    /* of its job, whose profiles are missing */
    UNJUDGED_SCRIPT,   /* most of its job is in no run */
    UNJUDGED_ENDING,   /* that nobody saw */
    UNJUDGED_COUNT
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

/* What a run's rows are. Those of all but the first kind are numbered from 0. */
enum run_kind {
    RUN_RANKS,   /* the ranks of one launch */
    RUN_FORKED,  /* the workers that another run forked */
    RUN_SPAWNED, /* those that it started afresh from its own script */
    RUN_TASKS,   /* the processes of many launches of one program */
};

struct run {
    const char *program;
    const char *command;
    const char *launch;      /* "" without a launcher */
    const char *mpi_library; /* a path, or "", as is the next */
    const char *gpu_library;
    bool uses_mpi;
    enum run_kind kind;
    uint32_t launch_size; /* rows that were started together, as the ranks of one launch */
    uint32_t width;       /* rows that ran at once, at the most */
    bool dispatcher;      /* it did little but start other runs and wait for them */
    const struct run
        *next_coupled;        /* in a ring of the programs of one launch; NULL if it is alone */
    const struct run *parent; /* whose process started its first one, or NULL */

    uint32_t ranks; /* reported and missing */
    uint32_t ranks_reported;
    uint32_t threads;         /* the most of any rank */
    uint32_t working_threads; /* of all the rows that ran at once */
    uint64_t start_us;
    uint64_t end_us;
    double elapsed_s;
    double cpu_s;               /* core-seconds used */
    double other_threads_cpu_s; /* the part of that outside the main threads */
    struct ending ending;       /* the most telling of its ranks' */
    uint32_t ending_rank;
    bool failed; /* by that ending; a helper that was told to end has not */

    /* Means over the ranks. time_s is the sum of the activities, and the base of every share. */
    double time_s;
    double activity_s[ACTIVITY_COUNT];
    double core_wait_s;
    double delegated_s; /* the part of time_s that is worker threads'; see delegation.h */

    struct spread peak_rss_kib;
    struct spread useful_s; /* time outside MPI, and outside waiting_s if ranks wait that way */
    bool waits_by_blocking;
    struct imbalance imbalance; /* of useful_s */
    double load_balance;        /* POP's efficiencies, from 0 to 1 */
    double communication_efficiency;
    double parallel_efficiency;
    struct quality quality;

    struct process_record *const *processes; /* ranks_reported of them, by rank */
    struct rank_row *rank_rows;              /* likewise */
    struct function_row *functions;          /* by mean self time, largest first */
    size_t function_count;
    size_t functions_by_rank; /* the first so many have times by rank; see by_rank.h */
    bool calls_counted;       /* a section counted calls, and gave some functions theirs */
    struct group_row groups[GROUP_COUNT]; /* those that took time, largest first */
    size_t group_count;
    struct finding *findings; /* by saving, largest first */
    size_t finding_count;
    enum verdict verdict;
    unsigned unjudged; /* 1 << each that holds */
    bool healthy;

    void *sections[SECTION_COUNT]; /* each one's own struct; its header has the way to it */
};

static inline bool run_has_ranks(const struct run *run)
{
    return run->kind == RUN_RANKS;
}

/* How many rows ran one after another: the factor from a mean row's seconds to elapsed ones. */
static inline double run_turns(const struct run *run)
{
    return (double)run->ranks_reported / run->width;
}

struct step_row {
    uint32_t id;
    uint32_t nodes;
    uint32_t nodes_reported;
    uint32_t nodes_final;
    uint64_t start_us;
    uint64_t end_us;
    double cpus;               /* allocated, on the nodes that reported; NAN if not known */
    double cpu_s;              /* of all its processes */
    struct ending ending;      /* the first failure among its nodes' tasks */
    const struct run *largest; /* the run that used the most of that, or NULL */
};

/* The processes of one program that could not be sampled, for one reason. */
struct unsampled_row {
    const char *program;
    NotSampled reason;
    OutsideRefusal refusal;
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

    double cpu_s;        /* of runs, other processes and those not sampled */
    double other_cpu_s;  /* of shells, launchers and other processes that are in no run */
    double unseen_cpu_s; /* the part of that which only the kernel counted */
    double kernel_cpu_s; /* its count for all tasks; NAN if a node did not tell */
    uint64_t other_processes;
    double overhead_cpu_s;
    double overhead_pct; /* of cpu_s */

    double allocated_core_s;           /* for as long as it lasted; NAN if not known */
    const struct run *worst;           /* the failed run with the most telling ending, or NULL */
    const struct step_row *worst_step; /* likewise, but for the script's own */
    const char *failed_program;        /* likewise, among those that are in no run */
    struct ending failed_ending;
    bool healthy;

    struct run *runs; /* by cpu_s, largest first, and dispatchers last */
    size_t run_count;
    struct step_row *steps; /* by id */
    size_t step_count;
    struct unsampled_row *unsampled; /* by cpu_s, largest first */
    size_t unsampled_count;

    void *const *sections; /* what each section prepared for the whole job, or NULL */
};

#endif
