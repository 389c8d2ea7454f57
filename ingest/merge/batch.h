/* Merged jobs on their way into the database. For a small job, starting each statement costs more
 * than its rows do, so one set of statements writes several jobs. */
#ifndef SITEPROF_INGEST_MERGE_BATCH_H
#define SITEPROF_INGEST_MERGE_BATCH_H

#include "common/base/vector.h"
#include "ingest/merge/merged_rows.h"

/* Start from {0}. */
struct batch {
    VECTOR(struct merged_job) jobs;
    /* Three lists, with commas between their items. */
    struct buffer ids;
    struct buffer outcomes; /* JSON, for finish_merges.sql */
    struct buffer points;   /* JSON, for write_points.sql */
    bool replaces;          /* some job was merged before */
};

/* The job is that of a row of read_merge_states.sql. It must outlive the batch. */
int batch_add(struct batch *batch, const PGresult *states, int row, const struct job *job,
              struct error *err);

/* Call it in a transaction that holds the jobs' merge locks. */
int batch_write(const struct batch *batch, PGconn *db, struct error *err);

void batch_release(struct batch *batch);

#endif
