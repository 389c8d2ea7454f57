/* Asks slurmctld about a job that is ending. Only one node of a job ever does. */
#ifndef SITEPROF_SPANK_NODE_CONTROLLER_H
#define SITEPROF_SPANK_NODE_CONTROLLER_H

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
    bool cut_short;  /* that word is TIMEOUT, CANCELLED or the like, which no exit status tells */
    time_t limit_at; /* when a job that still runs reaches its time limit; 0 if not known */

    /* When Slurm ends a job or a step, the script may be gone first. This is the last step. */
    bool has_dying_step;
    uint32_t dying_step;

    struct job_request request;
};

/* Takes 1.5 s at most. With no answer, nothing is known. */
struct job_status controller_ask(uint32_t job);

/* Takes a third of that, if the script succeeded. */
struct job_status controller_ask_after_script(uint32_t job, int wait_status);

/* So that one process's answer spares the next one its question. Only what a report needs travels:
 * not the request. Writes nothing if there was no answer; parsing nothing gives none. */
void job_status_write(const struct job_status *job_status, int fd);
struct job_status job_status_parse(const char *text);

/* The major release that this program, and with it the plugin, was built for, as in "22.05". */
const char *controller_release(void);

#endif
