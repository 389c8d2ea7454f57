/* What the analysis keeps of mode full's counts in one process, and the stages that merge them into
 * traffic.h. Private to analysis/. A stage returns -1 only for lack of memory. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_RECORDS_H
#define SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_RECORDS_H

#include "analysis/core/records.h"
#include "analysis/sections/traffic/traffic.h"

/* Calls of one blocking collective that were alike, and took about equally long. */
struct lap {
    uint32_t size_class;
    uint32_t ranks;
    float calls;
    float time_s;
    bool rough; /* only the sum of their times is known */
};

struct call_record {
    const char *name; /* equal names have equal pointers, as have equal paths below */
    struct call_share share;
    bool sends;
    uint64_t *sizes;
    struct lap *laps;
    uint32_t size_count;
    uint32_t lap_count;
};

struct ledger_record {
    bool incomplete;
    MpiCounting mpi;
    uint32_t world_rank;
    uint32_t world_size;
    double unplaced_bytes;
    struct call_record *calls;
    struct rank_pair *pairs;
    struct file_row *files;
    size_t call_count;
    size_t pair_count;
    size_t file_count;
};

/* Whether the process has figures, even if all are 0. */
static inline bool ledger_is_whole(const struct process_record *process)
{
    return process->ledger && !process->ledger->incomplete;
}

static inline bool ledger_counts_mpi(const struct process_record *process)
{
    return ledger_is_whole(process) && process->ledger->mpi != MPI_COUNTING__UNRECOGNISED;
}

/* traffic.c. NULL if the process never made that call. */
const struct call_record *ledger_call(const struct ledger_record *ledger, const char *name);

/* Each is in the file that its first word names. */
int waits_estimate(const struct cohort *cohort, const struct run *run, struct mpi_call_row *row);
int matrix_merge(struct analysis *analysis, const struct cohort *cohort, const struct run *run,
                 struct matrix *matrix);
int file_io_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);
int traffic_merge(struct analysis *analysis, const struct cohort *cohort, struct run *run);

#endif
