/* The checks that raise findings. Private to analysis/.
 *
 * A check that finds something writes its evidence, a step to take and the saving, and returns
 * true. docs/report.md lists the thresholds. */
#ifndef SITEPROF_ANALYSIS_FINDINGS_CHECKS_H
#define SITEPROF_ANALYSIS_FINDINGS_CHECKS_H

#include "analysis/core/job.h"
#include "analysis/report/page.h"

/* The noise floor is what even work shows on average, so a finding must stand well clear of it. */
#define NOISE_MARGIN 2
#define NAME_BYTES 120

struct assessment {
    const struct job *job;
    const struct run *run;
    struct finding findings[FINDING_COUNT]; /* by kind; `id` is NULL until one is raised */
};

typedef bool check_function(const struct assessment *assessment, struct finding *finding);

/* checks_balance.c */
check_function check_rank_imbalance, check_thread_imbalance, check_serial_phase, check_spinning;

/* checks_coupling.c */
check_function check_coupled_imbalance;

/* checks_workers.c */
check_function check_stragglers, check_waits_for_workers, check_taking_turns;

/* checks_cores.c */
check_function check_oversubscription, check_idle_cores, check_idle_nodes, check_waiting;

/* checks_costs.c */
check_function check_reference_blas, check_mpi, check_io, check_allocator, check_memory;

/* checks_encoding.c */
check_function check_compression, check_formatted_io;

/* checks_traffic.c */
check_function check_tiny_writes, check_small_messages;

/* What even the least waiting rank spends in MPI, beside starting and ending it. That much is not
 * owed to uneven work. */
double least_mpi_s(const struct run *run);

/* What the rest of the job may have used while the run lasted; NAN if that is not known. */
double others_core_s(const struct job *job, const struct run *run);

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

#endif
