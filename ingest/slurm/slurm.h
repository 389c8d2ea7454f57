/* Asks Slurm what the nodes cannot know: a job's account, partition and final state. */
#ifndef SITEPROF_INGEST_SLURM_SLURM_H
#define SITEPROF_INGEST_SLURM_SLURM_H

#include "ingest/clusters.h"
#include "ingest/db/db.h"

/* Asks about many due jobs in one squeue, and in one sacct for those that squeue has forgotten.
 * Gives up once `stop_fd` is readable. Returns how many jobs Slurm told of, which is all that it
 * knows if more than one was due; or -1. */
int slurm_ask_about_due_jobs(PGconn *db, const struct cluster *cluster, int stop_fd,
                             struct error *err);

#endif
