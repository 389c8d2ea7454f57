/* The checks that raise findings. Private to analysis/.
 *
 * A check that finds something writes its evidence, a step to take and the saving, and returns
 * true. docs/findings.md lists the thresholds. */
#ifndef SITEPROF_ANALYSIS_FINDINGS_CHECKS_H
#define SITEPROF_ANALYSIS_FINDINGS_CHECKS_H

#include "analysis/core/job.h"
#include "analysis/findings/demand.h"
#include "analysis/report/page.h"

/* The noise floor is what even work shows on average, so a finding must stand well clear of it. */
#define NOISE_MARGIN 2
#define NAME_BYTES 120
#define RUNS_COMPARED 200 /* each is held against all the others */

struct assessment {
    const struct job *job;
    const struct demand *demand;
    const struct run *run;
    struct finding findings[FINDING_COUNT]; /* by kind; `id` is NULL until one is raised */
};

typedef bool check_function(const struct assessment *assessment, struct finding *finding);

/* checks_balance.c */
check_function check_slow_node;
check_function check_rank_imbalance, check_thread_imbalance, check_serial_phase, check_spinning;

/* checks_coupling.c */
check_function check_coupled_imbalance;

/* checks_workers.c */
check_function check_stragglers, check_waits_for_workers;

/* checks_python.c */
check_function check_slow_imports, check_waits_for_data, check_taking_turns, check_python_loop;

/* checks_cores.c */
check_function check_oversubscription, check_waiting;

/* checks_allocation.c */
check_function check_serial_step, check_idle_cores, check_idle_nodes, check_unused_time;

/* checks_gpus.c */
check_function check_gpu_crowded, check_gpu_starved, check_gpu_imbalance;
check_function check_gpu_unused, check_gpu_oversized;

/* checks_memory.c */
check_function check_memory, check_unused_memory;

/* checks_heap.c */
check_function check_heap_growth;

/* checks_kernels.c */
check_function check_blas_kernel;

/* checks_loops.c */
check_function check_unoptimized, check_older_cpu, check_scalar_loop;

/* checks_costs.c */
check_function check_reference_blas, check_mpi, check_io, check_allocator;

/* checks_garbage.c */
check_function check_garbage_collection;

/* checks_encoding.c */
check_function check_compression, check_formatted_io;

/* checks_traffic.c */
check_function check_tiny_writes, check_small_messages;

/* What even the least waiting rank spends in MPI, beside starting and ending it. That much is not
 * owed to uneven work. */
double least_mpi_s(const struct run *run);

/* Whether a file with `part` in its name was on the run's stacks. */
bool ran_in_library(const struct run *run, const char *part);

/* The row of the run's function of that name, or NULL. */
const struct function_row *function_named(const struct run *run, const char *name);

/* For how long both ran; not above 0 if they never did. */
double overlap_s(const struct run *a, const struct run *b);

/* What the rest of the job may have used while the run lasted; NAN if that is not known. */
double others_core_s(const struct job *job, const struct run *run);

/* Whether any of the runs that have been judged has that finding. */
bool job_raised(const struct job *job, enum finding_kind kind);

/* Whether a larger run has it that ran for most of this one's time. */
bool raised_meanwhile(const struct assessment *assessment, enum finding_kind kind);

/* Whether the job shows what its script needs of memory or time, and is more than a trial under a
 * limit that was not `chosen`. */
bool is_typical_use(const struct assessment *assessment, bool chosen);

/* Says the options of sbatch that serve the whole script, which must be known. */
void finding_say_request(struct finding *finding, const struct assessment *assessment);

/* The --mem-per-cpu that must go with those options, since they give fewer CPUs; else 0. */
double memory_per_cpu_to_keep_mib(const struct assessment *assessment);

/* "rank", "worker" or "task". */
const char *row_noun(const struct run *run);

void finding_say(struct finding *finding, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets the saving, which all the run's working threads share, and ends the text with it. */
void finding_save(struct finding *finding, const struct run *run, const char *remedy,
                  double seconds);

/* The same for seconds that a mean rank or task would save. Tasks take turns, so theirs add up. */
void finding_save_mean(struct finding *finding, const struct run *run, const char *remedy,
                       double seconds);

/* How long even the least waiting rank waits for a slower program of its MPI world, or 0. */
double coupled_wait_s(const struct run *run);

static inline bool is_raised(const struct assessment *assessment, enum finding_kind kind)
{
    return assessment->findings[kind].id != NULL;
}

/* The rank must have reported. */
const struct rank_row *row_of_rank(const struct run *run, uint32_t rank);

/* Whether the ranks' times differ beyond noise, and by enough to matter. */
bool has_clear_imbalance(const struct run *run);

#endif
