/* Asks slurmctld about a job that is ending. Only one node of a job ever does. */
#ifndef SITEPROF_SPANK_NODE_CONTROLLER_H
#define SITEPROF_SPANK_NODE_CONTROLLER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct job_standing {
    char state[24];  /* TIMEOUT, CANCELLED and so on if Slurm has ended the job; else empty */
    time_t limit_at; /* when a job that still runs reaches its time limit; 0 if not known */

    /* When Slurm ends a job, its script may be gone before its steps are. This is the last one. */
    bool has_dying_step;
    uint32_t dying_step;
};

/* Takes half a second at most. With no answer, nothing is known. */
struct job_standing controller_ask(uint32_t job);

/* The major release that this program, and with it the plugin, was built for, as in "22.05". */
const char *controller_release(void);

#endif
