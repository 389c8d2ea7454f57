/* What mode full counted in a run, as plain data: MPI calls, the communication matrix and files.
 * The conventions are job.h's, and docs/full.md defines the figures. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_TRAFFIC_H
#define SITEPROF_ANALYSIS_SECTIONS_TRAFFIC_TRAFFIC_H

#include "analysis/core/job.h"

/* One rank's part in one MPI call. */
struct call_share {
    double calls;
    double time_s;
    double bytes;
};

struct mpi_call_row {
    const char *name;
    bool sends; /* point-to-point messages */
    struct spread calls;
    struct spread time_s;
    struct spread bytes;
    struct spread wait_s; /* an estimate, for blocking collectives */
    double total_calls;
    double total_bytes;
    double sizes[LIMIT_SIZE_CLASSES]; /* messages: none, then of 2^(i-1) to 2^i - 1 bytes */
    struct call_share *by_rank;       /* in the order of the run's rank_rows */
};

/* What one world rank sent to another, or to itself. */
struct rank_pair {
    uint32_t from;
    uint32_t to;
    uint64_t bytes;
    uint64_t messages;
};

/* Its ranks are numbered as rank_row.rank is. A pair may name a rank that has no row: one that did
 * not report, or that runs another program. */
struct matrix {
    uint32_t ranks;          /* the world's size; every rank in a pair is below it */
    struct rank_pair *pairs; /* by `from` and then `to`, each pair once */
    size_t pair_count;
    double bytes;
    double messages;
    double within_nodes_bytes; /* these two leave out the pairs with a rank that did not report */
    double between_nodes_bytes;
    double unplaced_bytes; /* in no pair */
};

enum not_counted {
    NOT_COUNTED_NO,
    NOT_COUNTED_UNSEEN,
    NOT_COUNTED_UNRECOGNISED,
    NOT_COUNTED_BYPASSED,
    NOT_COUNTED_NO_ROOM,
};

struct mpi_traffic {
    enum not_counted not_counted; /* if set, there are no calls and no pairs */
    uint32_t ranks_counted;
    struct mpi_call_row *calls; /* by mean time, largest first */
    size_t call_count;
    struct matrix matrix;
};

/* Sums over the ranks. */
struct file_row {
    const char *path; /* NULL for a sum of files */
    uint32_t ranks;
    double opens;
    double reads;
    double read_bytes;
    double read_s;
    double writes;
    double written_bytes;
    double write_s;
    double other_s;
    double tiny_writes;
    double tiny_s;
};

void file_row_add(struct file_row *sum, const struct file_row *row);

static inline double file_row_time_s(const struct file_row *row)
{
    return row->read_s + row->write_s + row->other_s;
}

static inline double file_row_calls(const struct file_row *row)
{
    return row->opens + row->reads + row->writes;
}

struct file_io {
    uint32_t ranks_counted;
    uint32_t bypasses; /* a sum of FileBypass, of any rank */
    struct file_row total;
    struct file_row unnamed; /* the files that their ranks did not list */
    struct file_row *files;  /* by time, largest first */
    size_t file_count;
};

struct traffic {
    bool wanted;                   /* the run is of mode full */
    const struct mpi_traffic *mpi; /* NULL without MPI, or in mode lite */
    const struct file_io *file_io; /* NULL if not counted */
};

static inline const struct traffic *traffic_of(const struct run *run)
{
    return run->sections[SECTION_TRAFFIC];
}

struct fields;
struct run_json;
void traffic_to_json(struct fields *object, const struct run_json *view);
extern const struct section_text traffic_text;

#endif
