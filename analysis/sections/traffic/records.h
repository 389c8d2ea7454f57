/* What the analysis keeps of mode full's counts in one process, and the stages that merge them into
 * traffic.h. Private to analysis/. A stage returns -1 only for lack of memory. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_RECORDS_H
#define SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_RECORDS_H

#include "analysis/core/records.h"
#include "analysis/sections/traffic/traffic.h"

/* Calls of one blocking collective that were alike, and took about equally long. */
struct time_bin {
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
    struct time_bin *bins;
    uint32_t size_count;
    uint32_t bin_count;
};

struct process_traffic {
    bool incomplete;
    MpiCounting mpi;
    uint32_t world_rank;
    uint32_t world_size;
    uint32_t file_bypasses;
    double unplaced_bytes;
    struct call_record *calls;
    struct rank_pair *pairs;
    struct file_row *files;
    size_t call_count;
    size_t pair_count;
    size_t file_count;
};

/* NULL outside mode full. */
static inline const struct process_traffic *process_traffic_of(const struct process_record *process)
{
    return *(const struct process_traffic **)process_data(process, SECTION_TRAFFIC);
}

/* Whether the process has figures, even if all are 0. */
static inline bool process_was_counted(const struct process_record *process)
{
    return process_traffic_of(process) && !process_traffic_of(process)->incomplete;
}

static inline bool process_counts_mpi(const struct process_record *process)
{
    return process_was_counted(process)
           && process_traffic_of(process)->mpi != MPI_COUNTING__UNRECOGNISED
           && process_traffic_of(process)->mpi != MPI_COUNTING__BYPASSED;
}

/* calls.c. NULL if the process never made that call. */
const struct call_record *process_call(const struct process_traffic *counted, const char *name);

/* Each is in the file that its first word names. */
int waits_estimate(const struct run *run, struct mpi_call_row *row);
int world_ranks_adopt(struct analysis *analysis);
int matrix_merge(struct analysis *analysis, const struct run *run, struct matrix *matrix);
int file_io_merge(struct analysis *analysis, struct run *run);
int calls_merge(struct analysis *analysis, struct run *run);

/* digest.c */
bool traffic_is_sound(const ProfileProcess *process, const NodeProfile *profile);
int traffic_digest(struct analysis *analysis, const struct digestion *digestion);

#endif
