/* What slurmctld said of a job. */
#ifndef SITEPROF_SPANK_NODE_JOB_STATUS_H
#define SITEPROF_SPANK_NODE_JOB_STATUS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* What a job asked for. All of it is 0 if not known. */
struct job_request {
    uint32_t time_limit_s;
    uint64_t memory_mib;
    bool memory_per_cpu; /* else for each node */
    bool time_chosen;    /* these two: known not to be the partition's default */
    bool memory_chosen;
};

struct job_status {
    bool answered;
    char state[24];  /* Slurm's word if the job has ended; else empty */
    time_t limit_at; /* when a job that still runs reaches its time limit; 0 if not known */

    /* When Slurm ends a job or a step, the script may be gone first. This is the last step. */
    bool has_dying_step;
    uint32_t dying_step;

    struct job_request request;
};

/* Whether its state is TIMEOUT, CANCELLED or the like, which no exit status tells. */
bool job_status_is_cut_short(const struct job_status *job_status);

/* So that one process's answer spares the next one its question. Only what a report needs travels:
 * not the request. Writes nothing if there was no answer; parsing nothing gives none. */
void job_status_write(const struct job_status *job_status, int fd);
struct job_status job_status_parse(const char *text);

#endif
